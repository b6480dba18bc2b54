package decisions

import (
	"context"
	"errors"

	"errand/internal/agent/decisions/wire"
	"errand/internal/agent/text"
	"errand/internal/artifact"
)

const whichAction = "Which action comes next?"

func goalMet() wire.Question {
	return wire.Question{
		ID: "met", Type: wire.Noul,
		Instructions: "Going by `page` and `history`, is the whole of `goal` achieved?",
		Criteria: wire.Criteria{
			{ID: "true", Description: "Every part of the goal is done, and any answer that it asks for is on the page"},
			{ID: "false", Description: "Some part of the goal is still to be done"},
		},
	}
}

// brain makes one run's choices out of answers to independent questions.
type brain struct {
	*decider
	oracle    oracle
	maxTokens int
	doubted   bool // a done was withheld
}

func (b *brain) Choose(ctx context.Context, state text.State, makeMenu func() text.Menu) (text.Choice, error) {
	body, err := wire.Marshal(state)
	if err != nil {
		return text.Choice{}, err
	}
	menu := makeMenu()
	var earlier []artifact.Question
	for {
		bal := &ballot{brain: b, state: body}
		choice, err := b.choose(ctx, bal, state, menu)
		// Tokens can only be estimated, so the server may know better.
		if errors.Is(err, errTooLong) && b.maxTokens > maxTokens/4 {
			b.maxTokens /= 2
			for _, q := range bal.record {
				q.Unused = true
				earlier = append(earlier, q)
			}
			continue
		}
		choice.Record.Questions = append(earlier, bal.record...)
		return choice, err
	}
}

func (b *brain) choose(ctx context.Context, bal *ballot, state text.State, menu text.Menu) (text.Choice, error) {
	actions := text.List{Key: "action", Question: b.rules + " " + whichAction}
	offers := map[text.Op]text.Offer{}
	for _, o := range menu {
		offers[o.Op] = o
		actions.Options = append(actions.Options, text.Option{ID: string(o.Op), Label: o.About})
	}
	// The study asks its questions in turn, each once it is known to matter.
	if b.harness == text.Full {
		if err := bal.open(ctx, goalMet(), everything(actions, menu)); err != nil {
			return text.Choice{}, err
		}
	}
	picked, err := bal.pick(ctx, actions)
	if err != nil {
		return text.Choice{}, err
	}
	choice := text.Choice{Op: text.Op(picked.ID)}
	if _, canWait := offers[text.Wait]; canWait && choice.Op == text.Done && !b.doubted && !state.Last && bal.denies(goalMet()) {
		b.doubted = true
		return text.Choice{Op: text.Wait, Remember: "done was chosen, but the goal did not look achieved"}, nil
	}
	offer := offers[choice.Op]
	target, err := bal.pick(ctx, offer.Targets)
	choice.Target = target.Value
	if err != nil || offer.Texts == nil {
		return choice, err
	}
	picked, err = bal.pick(ctx, offer.Texts(target))
	choice.Text = picked.Value
	return choice, err
}

// everything lists all that a step may need to know, the likeliest to be needed first.
func everything(actions text.List, menu text.Menu) []text.List {
	lists := []text.List{actions}
	seen := map[string]bool{}
	for _, o := range menu {
		lists = append(lists, o.Targets)
		if o.Texts == nil {
			continue
		}
		targets := o.Targets.Options
		if len(targets) == 0 {
			targets = []text.Option{{}}
		}
		for _, t := range targets {
			if l := o.Texts(t); !seen[l.Key] {
				seen[l.Key] = true
				lists = append(lists, l)
			}
		}
	}
	return lists
}
