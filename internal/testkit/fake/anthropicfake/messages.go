package anthropicfake

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"errand/internal/testkit/fake"
)

// use is a tool call that waits for its result.
type use struct{ name, toolset string }

// blocksOf reads content, of which a string is the short form.
func blocksOf(content gjson.Result) []gjson.Result {
	if content.Type == gjson.String {
		return []gjson.Result{gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)}
	}
	return content.Array()
}

func (p *parser) readMessages(messages []gjson.Result) {
	p.require(len(messages) > 0, "messages", "at least one message is required")
	var waiting map[string]use
	role := ""
	for i, v := range messages {
		path := fmt.Sprint("messages.", i)
		message := p.shape(v, path, "role:s content:sa")
		p.oneOf(message["role"], path+".role", "user", "assistant")
		role = message["role"].Str
		blocks := blocksOf(message["content"])
		p.require(len(blocks) > 0, path, "all messages must have non-empty content")
		p.require(i > 0 || role == "user", path, "the first message must use the user role")
		if role == "user" {
			p.readUser(blocks, path, waiting)
		}
		p.requireAnswered(waiting, path)
		if role == "assistant" {
			waiting = p.readAssistant(blocks, path)
		}
	}
	p.requireAnswered(waiting, "messages")
	if role == "assistant" && p.model.generation >= 46 {
		_, paused := p.server.paused.Load(p.Messages[len(p.Messages)-1].Text)
		p.require(paused, "messages", "this model does not support assistant message prefill")
	}
}

func (p *parser) requireAnswered(waiting map[string]use, path string) {
	p.require(len(waiting) == 0, path, "tool_use ids were found without tool_result blocks immediately after: %s", slices.Sorted(maps.Keys(waiting)))
}

func (p *parser) readUser(blocks []gjson.Result, path string, waiting map[string]use) {
	said := fake.Message{Role: "user"}
	for i, block := range blocks {
		path := fmt.Sprint(path, ".content.", i)
		kind := block.Get("type").Str
		if kind != "tool_result" {
			p.requireAnswered(waiting, path)
		}
		switch kind {
		case "tool_result":
			p.add("user", block, path, p.readResult(block, path, waiting))
		case "image":
			p.add("user", block, path, p.readImage(block, path, &said, false))
		default:
			p.add("user", block, path, p.readText(block, path, &said))
		}
	}
	if said.Text != "" || said.Images != nil {
		p.Messages = append(p.Messages, said)
	}
}

func (p *parser) readAssistant(blocks []gjson.Result, path string) map[string]use {
	said, uses, signatures := fake.Message{Role: "assistant"}, map[string]use{}, []string{}
	for i, block := range blocks {
		path := fmt.Sprint(path, ".content.", i)
		switch block.Get("type").Str {
		case "thinking":
			signatures = append(signatures, p.readThought(block, path))
		case "tool_use":
			call := p.shape(block, path, "type:s id:s name:s input:o toolset_name?:s caller?:o cache_control?:o")
			id, u := call["id"].Str, use{call["name"].Str, call["toolset_name"].Str}
			_, twice := uses[id]
			p.require(!twice, path, "tool_use ids must be unique")
			if known, ok := p.server.calls.Load(id); ok {
				made := known.(issued)
				p.require(made.toolset == u.toolset, path+".toolset_name", "must be %q, as it was in the response", made.toolset)
				p.require(made.signature == "" || slices.Contains(signatures, made.signature), path, "the thinking block before this tool_use must be sent back")
			}
			uses[id] = u
			p.add("assistant", block, path, callTokens(u.name, call["input"].Raw))
		default:
			p.add("assistant", block, path, p.readText(block, path, &said))
		}
	}
	p.Messages = append(p.Messages, said)
	return uses
}

func callTokens(name, input string) int { return 10 + fake.Tokens(name+input) }

// readThought checks a thinking block against its signature, which it returns.
func (p *parser) readThought(v gjson.Result, path string) string {
	block := p.shape(v, path, "type:s thinking:s signature:s")
	signature := block["signature"].Str
	known, _ := p.server.thoughts.Load(signature)
	t, ok := known.(thought)
	p.require(ok && t.text == block["thinking"].Str, path, "Invalid signature in thinking block")
	if p.model.generation > 50 && t.prefix != string(p.prefix.Sum(nil)) {
		p.require(p.dropsBlocks, path, "the thinking block is bound to a different conversation: what came before it has changed")
		return signature
	}
	p.spans = append(p.spans, fake.Span{Content: signature, Tokens: t.tokens})
	return signature
}

func (p *parser) readText(v gjson.Result, path string, into *fake.Message) (tokens int) {
	p.oneOf(v.Get("type"), path+".type", "text")
	text := p.shape(v, path, "type:s text:s citations?:a cache_control?:o")["text"].Str
	p.require(strings.TrimSpace(text) != "", path, "text content blocks must contain non-whitespace text")
	into.AddText(text)
	return 3 + fake.Tokens(text)
}

// readImage counts an image. An oversized one is an error where exact says so, and
// is otherwise billed as if it had been shrunk.
func (p *parser) readImage(v gjson.Result, path string, into *fake.Message, exact bool) (tokens int) {
	block := p.shape(v, path, "type:s source:o transformations?:o cache_control?:o")
	source := p.shape(block["source"], path+".source", "type:s media_type:s data:s")
	p.oneOf(source["type"], path+".source.type", "base64")
	p.require(len(source["data"].Str) <= 10<<20, path, "image exceeds 10 MB maximum")
	data, err := base64.StdEncoding.DecodeString(source["data"].Str)
	p.require(err == nil, path+".source.data", "invalid base64 data")
	picture, err := fake.Picture(source["media_type"].Str, data)
	p.require(err == nil, path+".source", "%v", err)

	side := max(picture.Width, picture.Height)
	tokens = ((picture.Width + 27) / 28) * ((picture.Height + 27) / 28)
	maxSide, maxTokens := p.model.imageLimits()
	if exact || block["transformations"].Get("oversized_image").Str == "error" {
		p.require(side <= maxSide && tokens <= maxTokens, path, "a %dx%d image is too large for %s", picture.Width, picture.Height, p.Model)
	}
	p.require(side <= 8000, path, "image dimensions exceed 8000 pixels")
	p.sides = append(p.sides, side)
	into.Images = append(into.Images, picture)
	return min(tokens, maxTokens)
}

func (p *parser) readResult(v gjson.Result, path string, waiting map[string]use) (tokens int) {
	block := p.shape(v, path, "type:s tool_use_id:s content?:sa is_error?:b toolset_name?:s cache_control?:o")
	id := block["tool_use_id"].Str
	u, ok := waiting[id]
	delete(waiting, id)
	p.require(ok, path, "unexpected tool_use_id %q: each tool_result must have one tool_use in the previous message", id)
	p.require(block["toolset_name"].Str == u.toolset, path+".toolset_name", "must be %q, as on the tool_use", u.toolset)

	result := fake.Message{Role: "tool", IsError: block["is_error"].Bool()}
	var states []gjson.Result
	content := blocksOf(block["content"])
	for i, item := range content {
		path := fmt.Sprint(path, ".content.", i)
		kind := item.Get("type").Str
		p.require(!result.IsError || kind == "text", path, "all content must be type text if is_error is true")
		p.mark(item.Get("cache_control"), path+".cache_control", len(p.spans))
		switch kind {
		case "image":
			tokens += p.readImage(item, path, &result, u.toolset != "")
		case "browser_state":
			p.require(u.toolset == "browser", path, "browser_state is allowed only in a result of the browser toolset")
			p.checkState(item, path, u.name == "new_tab")
			states = append(states, item)
			result.AddText(item.Raw)
			tokens += fake.Tokens(item.Raw)
		default:
			tokens += p.readText(item, path, &result)
		}
	}
	p.require(len(states) <= 1, path, "at most one browser_state block is allowed")
	if u.toolset != "" && !result.IsError {
		p.require(u.name != "screenshot" && u.name != "zoom" || result.Images != nil, path, "the result of %s must hold an image", u.name)
		p.require(!slices.Contains(tabMembers(), u.name) || len(content) == 1 && len(states) == 1, path, "the result of %s must be one browser_state block", u.name)
	}
	p.Messages = append(p.Messages, result)
	return 8 + tokens
}

func (p *parser) checkState(v gjson.Result, path string, opensTab bool) {
	state := p.shape(v, path, "type:s tabs:a state_changes?:a cache_control?:o")
	var ids, active, opened []string
	for _, item := range state["tabs"].Array() {
		tab := p.shape(item, path+".tabs", "tab_id:s title:s url:s active?:b")
		for name, value := range tab {
			p.require(utf8.RuneCountInString(value.Str) <= 4096 && !strings.ContainsFunc(value.Str, unicode.IsControl),
				path+".tabs."+name, "must have at most 4096 characters and no control characters")
		}
		id := tab["tab_id"].Str
		p.require(id != "" && !slices.Contains(ids, id), path+".tabs", "tab ids must be unique")
		if ids = append(ids, id); tab["active"].Bool() {
			active = append(active, id)
		}
	}
	p.require(len(active) == min(1, len(ids)), path+".tabs", "exactly one tab must be active")
	changes := state["state_changes"]
	p.require(!changes.Exists() || len(changes.Array()) > 0, path+".state_changes", "must be omitted rather than empty")
	for _, change := range changes.Array() {
		path := path + ".state_changes"
		p.oneOf(change.Get("type"), path+".type", "tab_opened", "download_started", "download_completed", "download_failed")
		if change.Get("type").Str != "tab_opened" {
			p.shape(change, path, "type:s download_id:s url:s path?:s size_bytes?:n error?:s")
			continue
		}
		id := p.shape(change, path, "type:s tab_id:s")["tab_id"].Str
		p.require(slices.Contains(ids, id), path, "the opened tab %q is not in tabs", id)
		opened = append(opened, id)
	}
	p.require(!opensTab || len(active) == 1 && slices.Contains(opened, active[0]), path, "new_tab must report tab_opened for the active tab")
}
