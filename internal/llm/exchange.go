package llm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/meter"
)

var (
	// ErrMalformed means that a reply and its repair were both unusable. The
	// provider worked; the model did not.
	ErrMalformed = errors.New("the model's reply was unusable twice")
	// ErrRefused means that the model or the provider's filter declined to answer.
	ErrRefused = errors.New("the model refused")
)

// attempt is what differs between a call and its repair.
type attempt struct {
	maxTokens int
	note      string // tells the model what was wrong, in a repair
}

// caller makes one call without changing the history. keep adds the turn and its
// reply to the history.
type caller func(attempt) (reply Reply, keep func(), err error)

// quoteLimit bounds how much of an unusable reply is shown back to the model.
const quoteLimit = 2000

// exchange makes a call and repairs an unusable reply once. Such a reply never
// enters the history, where half a tool call would get later requests refused.
func (s settings) exchange(call caller) (Reply, error) {
	next := attempt{maxTokens: s.outputLimit()}
	for repairs := 0; ; repairs++ {
		reply, keep, err := call(next)
		if e, ok := errors.AsType[*meter.ProviderError](err); ok && blockedByPolicy(e.Code) {
			reply, err = Reply{Refused: true, Text: e.Message, StopReason: e.Code}, nil
		}
		reply.Repairs = repairs
		if err != nil {
			return reply, meter.Unwrap(err)
		}
		if reply.Refused {
			reply.Calls = nil
			return reply, nil
		}
		flaw := s.flaw(reply)
		if flaw == nil {
			keep()
			return reply, nil
		}
		if repairs > 0 {
			return Reply{Repairs: repairs, StopReason: reply.StopReason}, fmt.Errorf("%w: %w", ErrMalformed, flaw)
		}
		next.note = fmt.Sprintf("Your reply could not be used: %v. Reply again.", flaw)
		if reply.cutOff {
			next.maxTokens *= 2
		} else if !blank(reply.Text) {
			next.note += fmt.Sprintf("\n\nThat reply was:\n%.*s", quoteLimit, reply.Text)
		}
	}
}

// blockedByPolicy tells the codes with which OpenAI refuses by an error, such as
// bio_policy and image_content_policy_violation.
func blockedByPolicy(code string) bool {
	return code == "invalid_prompt" || strings.Contains(code, "_policy")
}

// flaw says why a reply cannot be used.
func (s settings) flaw(reply Reply) error {
	switch {
	case reply.cutOff:
		return errors.New("it was cut off at the output limit")
	case reply.garbled:
		return fmt.Errorf("the provider stopped it with %s", reply.StopReason)
	case blank(reply.Text) && len(reply.Calls) == 0:
		return errors.New("it held no answer and no call")
	}
	for _, call := range reply.Calls {
		if !gjson.ValidBytes(call.Arguments) || !gjson.ParseBytes(call.Arguments).IsObject() {
			return fmt.Errorf("the arguments of %s are not a JSON object", call.Name)
		}
	}
	if s.format != nil {
		return s.format.accept(reply.Text)
	}
	return nil
}

// after returns the blocks of a turn's parts, followed by the note.
func (a attempt) after(parts []Part) []Part {
	return blocks(append(slices.Clip(parts), Part{Text: a.note}))
}
