package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"errand/internal/agent"
	"errand/internal/agent/computer"
	"errand/internal/agent/prompt"
	"errand/internal/llm"
	"errand/internal/page"
)

// tool is one of Anthropic's tools, as one run uses it.
type tool interface {
	declare() (anthropic.BetaToolUnionParam, []anthropic.AnthropicBeta)
	// observe comes before the calls that were made on this page are translated.
	observe(*page.Observation)
	// translate returns at least one action for a call. An error is the model's mistake.
	translate(*call) ([]page.Action, error)
	// answer words the result of a call that succeeded, but for its picture.
	answer(*call, page.Outcome) []content
	// skipped is the protocol's own text for a call that was not carried out.
	skipped() string
}

// call is a tool call that awaits its result.
type call struct {
	id, toolset string
	member      string // the action's name
	input       input
	actions     []page.Action
}

type session struct {
	brief        agent.Brief
	screen       computer.Screen
	limit        llm.ImageLimit
	tool         tool
	conversation *conversation

	open  []*call
	shown []byte // the last screenshot of the whole screen that was sent
}

// Decide implements agent.Session.
func (s *session) Decide(ctx context.Context, turn agent.Turn) (agent.Decision, error) {
	blocks, err := s.report(turn)
	if err != nil {
		return agent.Decision{}, err
	}
	reply, err := s.conversation.send(ctx, blocks)
	decision, err := computer.Decision(reply, err)
	s.open = nil
	if err != nil || decision.End != nil {
		return decision, err
	}
	s.tool.observe(turn.Observation)
	for _, made := range reply.Calls {
		c := s.translate(made)
		s.open = append(s.open, c)
		decision.Actions = append(decision.Actions, c.actions...)
	}
	return decision, nil
}

func (s *session) translate(made llm.ToolCall) *call {
	c := &call{id: made.ID, member: made.Name}
	if toolset, member, ok := strings.Cut(made.Name, "."); ok {
		c.toolset, c.member = toolset, member
	}
	err := c.input.read(made.Arguments)
	if c.toolset == "" && c.member == "computer" {
		c.member = c.input.Action
	}
	if err == nil {
		c.actions, err = s.tool.translate(c)
	}
	if err != nil {
		c.actions = []page.Action{{Kind: page.Kind(c.member), Invalid: err.Error()}}
	}
	c.actions[0].Raw, _ = json.Marshal(map[string]any{"name": made.Name, "input": made.Arguments}) // the input is valid JSON
	return c
}

// report builds a user turn: a result for each open call, and then the page as it is now.
func (s *session) report(turn agent.Turn) ([]block, error) {
	var blocks []block
	if turn.Step == 0 {
		blocks = append(blocks, anthropic.NewBetaTextBlock(prompt.Task(s.brief)))
	}
	outcomes := turn.Outcomes
	var last *anthropic.BetaToolResultBlockParam
	for i, c := range s.open {
		if len(outcomes) < len(c.actions) {
			return nil, fmt.Errorf("the turn has no outcome for the action %s", c.member)
		}
		// The turn's own screenshot answers a last call that asks for one.
		withPicture := i < len(s.open)-1 || c.member != "screenshot"
		result, err := s.result(c, outcomes[:len(c.actions)], withPicture)
		if err != nil {
			return nil, err
		}
		outcomes, last = outcomes[len(c.actions):], result
		blocks = append(blocks, block{OfToolResult: result})
	}
	scene, err := s.scene(turn)
	if err != nil {
		return nil, err
	}
	// An error holds only text, and the result of a tab member only the tabs.
	if last != nil && !last.IsError.Value && !tabMember(s.open[len(s.open)-1].member) {
		last.Content = append(last.Content, scene...)
		return blocks, nil
	}
	for _, item := range scene {
		blocks = append(blocks, block{OfText: item.OfText, OfImage: item.OfImage})
	}
	return blocks, nil
}

// scene shows the settled page without being asked, which saves the model a turn. A
// model that only looked at a page that has not changed is not shown it again.
func (s *session) scene(turn agent.Turn) ([]content, error) {
	scene := []content{text(prompt.Scene(turn))}
	screenshot := turn.Observation.Screenshot
	acted := slices.ContainsFunc(s.open, func(c *call) bool { return !looks(c.member) })
	if screenshot == nil || !acted && bytes.Equal(screenshot.Data, s.shown) {
		return scene, nil
	}
	picture, err := s.picture(screenshot, true)
	return append(scene, picture), err
}

// looks reports whether a member leaves the page alone, and gives no screenshot of it.
func looks(member string) bool {
	return slices.Contains([]string{"zoom", "cursor_position", "read_page", "find", "get_page_text", "list_tabs"}, member)
}

func (s *session) result(c *call, outcomes []page.Outcome, withPicture bool) (*anthropic.BetaToolResultBlockParam, error) {
	result := &anthropic.BetaToolResultBlockParam{ToolUseID: c.id}
	if c.toolset != "" {
		result.ToolsetName = anthropic.String(c.toolset)
	}
	if i := slices.IndexFunc(outcomes, func(o page.Outcome) bool { return !o.OK() }); i >= 0 {
		why := prompt.Result(outcomes[i])
		if outcomes[i].Cause == page.Skipped {
			why = s.tool.skipped()
		}
		result.IsError, result.Content = anthropic.Bool(true), []content{text(why)}
		return result, nil
	}
	outcome := outcomes[len(outcomes)-1]
	if outcome.Image == nil {
		result.Content = s.tool.answer(c, outcome)
	} else if withPicture {
		picture, err := s.picture(outcome.Image, c.member != "zoom")
		if err != nil {
			return nil, err
		}
		result.Content = []content{picture}
	}
	return result, nil
}

// picture scales a screenshot of the whole screen, or a zoom, for the model.
func (s *session) picture(img *page.Image, whole bool) (content, error) {
	fit := s.limit.Fit
	if whole {
		fit, s.shown = s.screen.Show, img.Data
	}
	img, err := fit(img)
	if err != nil {
		return content{}, err
	}
	source := &anthropic.BetaBase64ImageSourceParam{
		Data:      s.conversation.album.add(img.Data),
		MediaType: anthropic.BetaBase64ImageSourceMediaType(img.MediaType),
	}
	return content{OfImage: &anthropic.BetaImageBlockParam{Source: anthropic.BetaImageBlockParamSourceUnion{OfBase64: source}}}, nil
}

func text(s string) content { return content{OfText: &anthropic.BetaTextBlockParam{Text: s}} }
