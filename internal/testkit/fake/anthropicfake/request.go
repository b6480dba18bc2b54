package anthropicfake

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/testkit/fake"
)

// parser validates a request, and lays it out as the model and the cache see it.
type parser struct {
	checker
	Request
	server *server
	model  model
	betas  []string

	stream, thinks, showsThinking, dropsBlocks, oneCall bool
	// enabled holds the members of each declared toolset, as "toolset.member".
	enabled map[string]bool

	spans   []fake.Span
	markers []marker
	// prefix is a digest of what a thinking block is bound to: all before it but other thinking.
	prefix hash.Hash
	sides  []int // the longer side of each image
}

// marker is a cache breakpoint at the end of a span.
type marker struct {
	span int
	long bool
}

func (s *server) parse(req fake.Request, counting bool) (*parser, error) {
	p := &parser{server: s, enabled: map[string]bool{}, prefix: sha256.New()}
	p.require(slices.Contains([]string{"2023-06-01", "2026-10-21"}, req.Header.Get("Anthropic-Version")), "anthropic-version", "a known version is required")
	p.require(json.Valid(req.Body), "body", "not valid JSON")
	p.readBetas(req.Header.Values("Anthropic-Beta"))
	fields := "model:s messages:a system?:sa tools?:a tool_choice?:o thinking?:o output_config?:o cache_control?:o"
	if !counting {
		fields += " max_tokens:n stream?:b metadata?:o stop_sequences?:a service_tier?:s temperature?:n top_p?:n top_k?:n"
	}
	body := p.shape(gjson.ParseBytes(req.Body), "body", fields)
	p.Model, p.MaxTokens, p.stream = body["model"].Str, int(body["max_tokens"].Int()), body["stream"].Bool()
	p.model = modelOf(p.Model)
	p.require(strings.HasPrefix(p.Model, "claude-"), "model", "%q does not exist", p.Model)
	p.require(counting || p.MaxTokens >= 1 && p.MaxTokens <= 128_000, "max_tokens", "must be from 1 to 128000")
	if p.model.generation >= 47 {
		p.require(!body["top_p"].Exists() && !body["top_k"].Exists() && (!body["temperature"].Exists() || body["temperature"].Num == 1),
			"temperature", "sampling parameters are not supported for this model")
	}

	p.spans = []fake.Span{{Content: p.Model}}
	for i, tool := range body["tools"].Array() {
		p.readTool(tool, fmt.Sprint("tools.", i))
	}
	p.readSystem(body["system"])
	p.readOutput(body["output_config"])
	p.readThinking(body["thinking"])
	p.readChoice(body["tool_choice"], body["thinking"].Get("type").Str)
	// These settings are part of the cache's key for the messages.
	p.spans = append(p.spans, fake.Span{Content: body["tool_choice"].Raw + body["thinking"].Raw + p.Effort})
	p.readMessages(body["messages"].Array())
	p.mark(body["cache_control"], "cache_control", len(p.spans)-1)
	p.checkTotals()
	return p, p.err
}

func (p *parser) readBetas(headers []string) {
	for beta := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(headers, " "), ",", " ")) {
		p.betas = append(p.betas, beta)
		p.require(slices.Contains([]string{
			"computer-use-2025-01-24", "computer-use-2025-11-24", "thinking-binding-controls-2026-08-01",
			"interleaved-thinking-2025-05-14", "structured-outputs-2025-11-13", "prompt-caching-2024-07-31",
		}, beta), "anthropic-beta", "unexpected value %q", beta)
	}
}

// add appends a block to the prompt, with the cache marker that it may carry.
func (p *parser) add(role string, block gjson.Result, path string, tokens int) {
	content := role + canonical(block)
	p.mark(block.Get("cache_control"), path+".cache_control", len(p.spans))
	p.spans = append(p.spans, fake.Span{Content: content, Tokens: tokens})
	p.prefix.Write([]byte(content))
}

// canonical spells a block without its cache markers and with its keys in order.
func canonical(block gjson.Result) string {
	fields, _ := block.Value().(map[string]any)
	delete(fields, "cache_control")
	inner, _ := fields["content"].([]any)
	for _, item := range inner {
		if item, ok := item.(map[string]any); ok {
			delete(item, "cache_control")
		}
	}
	data, _ := json.Marshal(fields)
	return string(data)
}

func (p *parser) mark(v gjson.Result, path string, span int) {
	if v.Type == gjson.Null {
		return
	}
	control := p.shape(v, path, "type:s ttl?:s")
	p.oneOf(control["type"], path+".type", "ephemeral")
	p.oneOf(control["ttl"], path+".ttl", "5m", "1h")
	m := marker{span, control["ttl"].Str == "1h"}
	if len(p.markers) > 0 {
		p.require(!m.long || p.markers[len(p.markers)-1].long, path, "a 1h marker must not come after a 5m one")
	}
	if !slices.Contains(p.markers, m) {
		p.markers = append(p.markers, m)
	}
}

func (p *parser) checkTotals() {
	p.require(len(p.markers) <= 4, "cache_control", "A maximum of 4 blocks with cache_control may be provided. Found %d", len(p.markers))
	window, images := p.model.window()
	p.require(len(p.sides) <= images, "messages", "too many images: %d > %d", len(p.sides), images)
	p.require(len(p.sides) <= 20 || slices.Max(p.sides) <= 2000, "messages", "an image exceeds 2000 pixels, the most for a request with many images")
	p.require(p.tokens(len(p.spans)) <= window, "messages", "prompt is too long")
}

// tokens counts the first n spans.
func (p *parser) tokens(n int) (sum int) {
	for _, span := range p.spans[:n] {
		sum += span.Tokens
	}
	return sum
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (p *parser) readTool(v gjson.Result, path string) {
	const common = " cache_control?:o defer_loading?:b strict?:b allowed_callers?:a input_examples?:a"
	kind, name, tokens := v.Get("type").Str, v.Get("name").Str, 0
	if kind != "" && kind != "custom" {
		p.require(p.model.takes(kind), path, "%s does not support the tool type %s", p.Model, kind)
	}
	switch kind {
	case computerToolset:
		name, tokens, p.Computer = "computer", 4500, kind
		p.readToolset(v, path, name)
	case browserToolset:
		name, tokens, p.Browser = "browser", 6600, true
		p.readToolset(v, path, name)
	case computerNov, computerJan:
		beta, fields := "computer-use-2025-01-24", "type:s name:s display_width_px:n display_height_px:n display_number?:n"
		if kind == computerNov {
			beta, fields = "computer-use-2025-11-24", fields+" enable_zoom?:b"
		}
		p.oneOf(p.shape(v, path, fields+common)["name"], path+".name", "computer")
		p.require(slices.Contains(p.betas, beta), path, "%s needs the beta header %s", kind, beta)
		tokens, p.Computer = 735+499, kind
	default:
		tool := p.shape(v, path, "name:s input_schema:o type?:s description?:s eager_input_streaming?:b"+common)
		schema := tool["input_schema"]
		p.require(toolName.MatchString(name), path+".name", "String should match pattern %s", toolName)
		p.require(schema.Get("type").Str == "object", path+".input_schema.type", "Input should be 'object'")
		if tool["strict"].Bool() {
			p.schema(schema, schema, path+".input_schema", nil)
		}
		if tokens = fake.Tokens(v.Raw); len(p.Tools) == 0 {
			tokens += 346
		}
		p.Tools = append(p.Tools, fake.Tool{Name: name, Description: tool["description"].Str, Parameters: json.RawMessage(schema.Raw)})
	}
	p.require(!p.enabled[name], path, "Tool names must be unique")
	p.enabled[name] = true
	p.add("tool", v, path, tokens)
}

func (p *parser) readToolset(v gjson.Result, path, toolset string) {
	configs := p.shape(v, path, "type:s configs?:o cache_control?:o")["configs"].Map()
	for name, config := range configs {
		p.require(slices.Contains(members(toolset), name), path+".configs."+name, "Extra inputs are not permitted")
		p.shape(config, path+".configs."+name, "enabled?:b defer_loading?:b")
	}
	some := false
	for _, name := range members(toolset) {
		on := !slices.Contains(optionalMembers(), name)
		if set := configs[name].Get("enabled"); set.IsBool() {
			on = set.Bool()
		}
		p.enabled[toolset+"."+name], some = on, some || on
	}
	p.require(some, path+".configs", "at least one member must be enabled")
}

func (p *parser) readSystem(v gjson.Result) {
	if !v.Exists() || v.Raw == `""` {
		return
	}
	system := fake.Message{Role: "system"}
	for i, block := range blocksOf(v) {
		path := fmt.Sprint("system.", i)
		p.add("system", block, path, p.readText(block, path, &system))
	}
	p.Messages = append(p.Messages, system)
}

func (p *parser) readOutput(v gjson.Result) {
	if !v.Exists() {
		return
	}
	config := p.shape(v, "output_config", "effort?:s format?:o")
	p.Effort = config["effort"].Str
	p.oneOf(config["effort"], "output_config.effort", "low", "medium", "high", "xhigh", "max")
	p.require(p.Effort == "" || p.model.generation > 46 || p.model.generation == 46 && p.Effort != "xhigh",
		"output_config.effort", "%s does not support %q", p.Model, p.Effort)
	if config["format"].Exists() {
		format := p.shape(config["format"], "output_config.format", "type:s schema:o")
		p.oneOf(format["type"], "output_config.format.type", "json_schema")
		p.schema(format["schema"], format["schema"], "output_config.format.schema", nil)
		p.Schema = json.RawMessage(format["schema"].Raw)
		p.spans = append(p.spans, fake.Span{Content: string(p.Schema), Tokens: fake.Tokens(string(p.Schema))})
	}
}

func (p *parser) readThinking(v gjson.Result) {
	generation := p.model.generation
	p.thinks, p.showsThinking = generation >= 50, generation <= 46 || v.Get("display").Str == "summarized"
	if !v.Exists() {
		return
	}
	kind, fields, supported := v.Get("type").Str, "type:s display?:s block_binding?:o", false
	switch kind {
	case "adaptive":
		supported = generation >= 46
	case "enabled":
		supported, fields = generation <= 46, fields+" budget_tokens:n"
		budget := int(v.Get("budget_tokens").Int())
		p.require(budget >= 1024 && budget < p.MaxTokens, "thinking.budget_tokens", "must be at least 1024, and less than max_tokens")
	case "disabled":
		optional := p.Model == "claude-opus-5" || p.Model == "claude-haiku-5-5"
		supported = generation < 50 || p.Model == "claude-sonnet-5" || optional && p.Effort != "xhigh" && p.Effort != "max"
		fields = "type:s"
	case "between_tools":
		supported, fields = p.Model == "claude-sonnet-5-5", "type:s"
	}
	p.require(supported, "thinking.type", "%q is not supported for %s", kind, p.Model)
	p.thinks = kind != "disabled"
	if binding := p.shape(v, "thinking", fields)["block_binding"]; binding.Exists() {
		p.require(slices.Contains(p.betas, "thinking-binding-controls-2026-08-01"), "thinking.block_binding", "Extra inputs are not permitted")
		behavior := p.shape(binding, "thinking.block_binding", "prefix_mismatch_behavior?:s")["prefix_mismatch_behavior"]
		p.oneOf(behavior, "thinking.block_binding.prefix_mismatch_behavior", "error", "drop_block")
		p.dropsBlocks = behavior.Str == "drop_block"
	}
}

func (p *parser) readChoice(v gjson.Result, thinking string) {
	if !v.Exists() {
		return
	}
	choice := p.shape(v, "tool_choice", "type:s name?:s disable_parallel_tool_use?:b")
	p.oneOf(choice["type"], "tool_choice.type", "auto", "any", "tool", "none")
	p.oneCall = choice["disable_parallel_tool_use"].Bool()
	kind := choice["type"].Str
	if kind != "any" && kind != "tool" {
		return
	}
	p.require(p.model.generation <= 50 || p.Model == "claude-haiku-5-5", "tool_choice", "type %q is not supported for %s", kind, p.Model)
	p.require(thinking != "enabled", "tool_choice", "Thinking may not be enabled when tool_choice forces tool use")
	p.thinks, p.Forced = false, choice["name"].Str
	p.require(kind == "any" || slices.ContainsFunc(p.Tools, func(t fake.Tool) bool { return t.Name == p.Forced }),
		"tool_choice.name", "tool %q not found in provided tools", p.Forced)
}
