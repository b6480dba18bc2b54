package claude

import (
	"context"
	"fmt"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/meter"
)

type (
	block   = anthropic.BetaContentBlockParamUnion
	content = anthropic.BetaToolResultBlockParamContentUnion
)

// maxPauses bounds how often a paused turn is resumed within one step.
const maxPauses = 5

// conversation is the history of one run. It only grows, so that each request finds
// the one before it in the cache, until trim has to make room.
type conversation struct {
	client anthropic.Client
	traits traits
	params anthropic.BetaMessageNewParams
	album  *album
	cache  bool
	// markers are the cache breakpoints among the messages, the oldest first.
	markers []*anthropic.BetaCacheControlEphemeralParam
	// tokens is the size of the conversation after the last reply.
	tokens int
}

func newConversation(account *meter.Account, o llm.ConversationOptions, traits traits, t tool) *conversation {
	declared, betas := t.declare()
	c := &conversation{client: llm.Anthropic(account, artifact.ForAgent), traits: traits, album: newAlbum(), cache: !o.NoCache}
	c.params = anthropic.BetaMessageNewParams{
		Model:     o.Model.ID,
		MaxTokens: int64(o.OutputLimit(4096)),
		System:    []anthropic.BetaTextBlockParam{{Text: o.System}},
		Tools:     []anthropic.BetaToolUnionParam{declared},
		Betas:     betas,
	}
	if c.cache {
		// Every run of the agent shares the prefix that ends here.
		c.params.System[0].CacheControl = anthropic.NewBetaCacheControlEphemeralParam()
	}
	if o.Effort != "" {
		c.params.OutputConfig.Effort = anthropic.BetaOutputConfigEffort(o.Effort)
		c.params.Thinking.OfAdaptive = &anthropic.BetaThinkingConfigAdaptiveParam{}
	}
	return c
}

// send adds a user turn and returns the reply. One that is empty or cut off before its
// first whole call stays out of the history, and is asked for once more.
func (c *conversation) send(ctx context.Context, blocks []block) (llm.Reply, error) {
	c.say(blocks...)
	limit := c.params.MaxTokens
	for repairs := 0; ; repairs++ {
		reply, flaw, err := c.complete(ctx, limit)
		reply.Repairs = repairs
		if err != nil || flaw == "" {
			return reply, err
		}
		if repairs > 0 {
			return reply, fmt.Errorf("%w: %s", llm.ErrMalformed, flaw)
		}
		if cutOff(reply.StopReason) {
			limit *= 2
		}
		c.say(anthropic.NewBetaTextBlock("Your reply could not be used: " + flaw + ". Reply again."))
	}
}

// say appends a user message and moves the breakpoints. The one before it stays
// marked, since the cache looks back only 20 blocks and a batch can be longer.
func (c *conversation) say(blocks ...block) {
	c.params.Messages = append(c.params.Messages, anthropic.NewBetaUserMessage(blocks...))
	if !c.cache {
		return
	}
	if len(c.markers) == 2 {
		*c.markers[0] = anthropic.BetaCacheControlEphemeralParam{}
		c.markers = c.markers[1:]
	}
	marker := blocks[len(blocks)-1].GetCacheControl()
	*marker = anthropic.NewBetaCacheControlEphemeralParam()
	c.markers = append(c.markers, marker)
}

// complete gets one turn of the model, over as many pauses as it makes. flaw says why
// the turn cannot be used.
func (c *conversation) complete(ctx context.Context, limit int64) (reply llm.Reply, flaw string, err error) {
	for range maxPauses + 1 {
		c.trim()
		params := c.params
		params.MaxTokens = limit
		message, err := c.client.Beta.Messages.New(ctx, params, option.WithMiddleware(c.album.redeem))
		if err != nil {
			return reply, "", meter.Unwrap(err)
		}
		u := message.Usage
		c.tokens = int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens + u.OutputTokens)

		reply.Thoughts, reply.Text = llm.Paragraphs(reply.Thoughts, reply.Text), ""
		said := read(message, &reply)
		paused := message.StopReason == anthropic.BetaStopReasonPauseTurn && len(reply.Calls) == 0
		switch {
		case reply.Refused:
			return reply, "", nil
		case len(reply.Calls) == 0 && cutOff(reply.StopReason):
			return reply, "it was cut off at the output limit", nil
		case len(reply.Calls) == 0 && reply.Text == "" && (!paused || len(said) == 0):
			return reply, "it held no answer and no call", nil
		}
		c.params.Messages = append(c.params.Messages, anthropic.BetaMessageParam{OfAssistant: &anthropic.BetaAssistantMessageParam{Content: said}})
		if !paused {
			return reply, "", nil
		}
	}
	return reply, "it paused again and again", nil
}

func cutOff(stopReason string) bool {
	return stopReason == string(anthropic.BetaStopReasonMaxTokens) || stopReason == string(anthropic.BetaStopReasonModelContextWindowExceeded)
}

// read fills in a reply, and returns the blocks to send back: all of them unchanged,
// but for blank text, which the API refuses, and a block that was cut off.
func read(message *anthropic.BetaMessage, reply *llm.Reply) (said []block) {
	reply.StopReason = string(message.StopReason)
	if message.StopReason == anthropic.BetaStopReasonRefusal {
		details := message.StopDetails
		reply.Refused, reply.Text = true, details.Explanation
		if details.Category != "" {
			reply.Text = strings.TrimSpace(reply.Text + " (" + string(details.Category) + ")")
		}
		return nil
	}
	blocks := message.Content
	if cutOff(reply.StopReason) && len(blocks) > 0 {
		blocks = blocks[:len(blocks)-1]
	}
	for _, b := range blocks {
		switch b.Type {
		case "text":
			if strings.TrimSpace(b.Text) == "" {
				continue
			}
			reply.Text = llm.Paragraphs(reply.Text, b.Text)
		case "thinking":
			reply.Thoughts = llm.Paragraphs(reply.Thoughts, b.Thinking)
		case "tool_use":
			name := b.Name
			if b.ToolsetName != "" {
				name = b.ToolsetName + "." + name
			}
			reply.Calls = append(reply.Calls, llm.ToolCall{ID: b.ID, Name: name, Arguments: b.Input})
			// The SDK's own conversion would reorder the input's keys.
			use := b.ToParam()
			use.OfToolUse.Input = b.Input
			said = append(said, use)
			continue
		}
		said = append(said, b.ToParam())
	}
	return said
}
