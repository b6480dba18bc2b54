package llm

import (
	"cmp"
	"context"
	"fmt"

	"errand/internal/artifact"
	"errand/internal/meter"
)

// Request is one structured call.
type Request struct {
	Model   meter.Model
	Purpose artifact.Purpose // ForAgent if empty
	System  string
	Parts   []Part
	// Name names the schema, in up to 64 letters, digits, _ and -.
	Name string
	// Schema describes the reply, an object. The model writes an object's
	// properties in the order of its "required" list. For every provider to take
	// it, each object must require all of its properties and set
	// additionalProperties to false, with no const and no bounds.
	Schema map[string]any
	// Effort is left out for a model that has none; see CheckEffort.
	Effort  string
	NoCache bool
	// Check validates the decoded reply further. Its error is shown to the model.
	Check func() error
}

// Result says how a structured call went. It is also set beside an error.
type Result struct {
	Repairs    int
	StopReason string
}

// Ask makes one structured call and decodes the reply into out, a pointer. A reply
// that is empty, cut off, or fails the schema or the check is asked for once more.
// Besides the meter's errors it returns ErrMalformed and ErrRefused.
func Ask(ctx context.Context, acct *meter.Account, request Request, out any) (Result, error) {
	format, err := newFormat(request, out)
	if err != nil {
		return Result{}, err
	}
	d, err := newDialect(acct, settings{
		ConversationOptions: ConversationOptions{
			Model:   request.Model,
			System:  request.System,
			Effort:  request.Effort,
			NoCache: request.NoCache,
		},
		purpose: request.Purpose,
		format:  format,
	})
	if err != nil {
		return Result{}, err
	}
	reply, err := d.turn(ctx, request.Parts, nil)
	if reply.Refused {
		err = fmt.Errorf("%w: %s", ErrRefused, cmp.Or(reply.Text, reply.StopReason))
	}
	return Result{Repairs: reply.Repairs, StopReason: reply.StopReason}, err
}
