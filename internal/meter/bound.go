package meter

import (
	"cmp"
	"encoding/base64"
	"hash/maphash"
	"image"
	_ "image/gif" // the formats whose size can be read
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	_ "golang.org/x/image/webp" // children may send this one too
)

const (
	// contextWindow bounds a prompt that refers to content held by the provider.
	contextWindow = 1_050_000
	// framing bounds what a provider wraps around a prompt or an output schema, and
	// toolFraming the instructions that it adds for tools.
	framing     = 400
	toolFraming = 800
	// largestSide is assumed of an image whose size cannot be read.
	largestSide = 4096
	// remembered is how many earlier prompts a new one is compared with.
	remembered = 8
)

// prompt is a request's input, cut into the parts that later requests may repeat:
// each message, each tool, and each other field.
type prompt struct {
	parts []part
	// previous is the response whose whole conversation the provider puts first.
	previous string
	// writes and longWrites say which cache prices the prompt may be billed at.
	writes, longWrites bool
}

type part struct {
	digest uint64
	most   int64 // tokens
	// turn marks an item of the Responses API's input, which adds to a stored
	// conversation however often it is sent.
	turn bool
}

// weigher bounds the tokens of a request. No tokenizer makes more than one token of
// a byte, and hidden reasoning that is sent back is shorter than its signature.
type weigher struct {
	prompt
	provider Provider
	hash     maphash.Hash
}

func weigh(r *request, seed maphash.Seed) prompt {
	w := weigher{provider: r.model.Provider}
	w.hash.SetSeed(seed)
	w.previous = r.get("previous_response_id").Str
	w.writes = r.dialect != messages // only Anthropic caches nothing unasked
	for name, value := range r.fields {
		if !value.IsArray() {
			w.add(r, name, value)
			continue
		}
		for _, item := range value.ForEach {
			w.add(r, name, item)
		}
	}
	if r.get("tools").Exists() {
		w.parts = append(w.parts, part{most: toolFraming})
	}
	return w.prompt
}

func (w *weigher) add(r *request, name string, value gjson.Result) {
	w.hash.Reset()
	w.hash.WriteString(r.model.ID)
	most := w.member(name, value)
	switch name {
	case "tools":
		for _, kind := range toolKinds(r.dialect, value) {
			definition, _ := toolTokens(kind)
			most += definition
		}
	case "tool_choice", "output_config", "output_format", "response_format":
		most += framing
	}
	w.parts = append(w.parts, part{w.hash.Sum64(), most, name == "input"})
}

func (w *weigher) member(key string, v gjson.Result) int64 {
	switch key {
	case "cache_control", "prompt_cache_options":
		// Markers move from turn to turn, and are no part of the prompt.
		w.writes = true
		w.longWrites = w.longWrites || strings.HasSuffix(v.Get("ttl").Str, "h")
		return 0
	case "file_id", "file_url", "file_data", "fileData", "cachedContent", "cached_content", "conversation":
		if v.Type != gjson.Null {
			w.hash.WriteString(v.Raw)
			return contextWindow
		}
	case "source", "inlineData", "inline_data", "image_url":
		if most, ok := w.media(key, v); ok {
			w.hash.WriteString(v.Raw)
			return most
		}
	}
	w.hash.WriteString(key)
	most := int64(len(key)) + 2
	if v.Type != gjson.JSON {
		w.hash.WriteString(v.Raw)
		return most + int64(cmp.Or(len(v.Str), len(v.Raw)))
	}
	for k, member := range v.ForEach {
		if k.Str == "type" && member.Str == "item_reference" {
			most += largestOutput
		}
		most += w.member(k.Str, member)
	}
	return most
}

// media bounds the tokens of an attachment, if v is one.
func (w *weigher) media(key string, v gjson.Result) (int64, bool) {
	fields := v.Map()
	data := fields["data"].Str
	kind := cmp.Or(fields["media_type"].Str, fields["mimeType"].Str, fields["mime_type"].Str)
	switch {
	case key == "image_url" && (v.Type == gjson.String || v.IsObject()):
		_, data, _ = strings.Cut(cmp.Or(v.Str, fields["url"].Str), ";base64,")
	case fields["type"].Str == "url", fields["type"].Str == "file":
		return contextWindow, true
	case data == "" || kind == "" || strings.HasPrefix(kind, "text/"):
		return 0, false
	case !strings.HasPrefix(kind, "image/"):
		return contextWindow, true
	}
	size, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		size.Width, size.Height = largestSide, largestSide
	}
	return imageTokens(w.provider, int64(size.Width), int64(size.Height)), true
}

// imageTokens bounds what a provider counts for an image.
func imageTokens(p Provider, width, height int64) int64 {
	patches := func(side int64) int64 { return ((width + side - 1) / side) * ((height + side - 1) / side) }
	anthropic := min(patches(28), 4784) + 20
	openAI := min(patches(32)*5/2+300, contextWindow) // the dearest models count a patch 2.46 times
	gemini := max(2300, min(patches(28), contextWindow))
	switch p {
	case Anthropic:
		return anthropic
	case OpenAI:
		return openAI
	case Google:
		return gemini
	}
	return max(anthropic, openAI, gemini)
}

func toolKinds(d dialect, tool gjson.Result) []string {
	if d != generate {
		return []string{tool.Get("type").Str}
	}
	var kinds []string
	for key, value := range tool.ForEach {
		if value.Type != gjson.Null {
			kinds = append(kinds, key.Str)
		}
	}
	return kinds
}

// toolTokens bounds the definition that a provider adds for a kind of tool. It knows
// only tools that the caller carries out: the others have fees of their own.
func toolTokens(kind string) (most int64, known bool) {
	has := func(prefix string) bool { return strings.HasPrefix(kind, prefix) }
	switch {
	case kind == "", kind == "custom", has("function"):
		return 0, true
	case has("browser_toolset_"):
		return 8000, true
	case has("computer_toolset_"):
		return 4500, true
	case has("computer_20"), has("bash_"), has("text_editor_"), has("memory_"):
		return 1300, true
	case has("computer"):
		return 5000, true
	}
	return 0, false
}

// history is what an account's earlier calls showed about the size of its prompts.
type history struct {
	mu      sync.Mutex
	seed    maphash.Seed
	earlier []counted
	// stored is the conversation that ends in each response. Its parts are those that
	// the next request has to repeat, such as the tools.
	stored map[string]counted
	// excess is the most by which a provider's count has passed the bound.
	excess int64
	// regional says that the provider has billed this account at its US-only rate.
	regional bool
}

// counted is a prompt with the provider's count of it.
type counted struct {
	parts  []part
	tokens int64
}

// bound returns the most tokens that a prompt can have. Parts that an earlier prompt
// also had cannot come to more than that whole prompt did.
func (h *history) bound(p prompt) (most int64, regional bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.previous != "" {
		before := h.stored[p.previous]
		return cmp.Or(before.tokens, contextWindow) + framing + beyond(p.parts, before.parts) + h.excess, h.regional
	}
	most = framing + beyond(p.parts, nil) + h.excess
	for _, e := range h.earlier {
		most = min(most, e.tokens+beyond(p.parts, e.parts))
	}
	return most, h.regional
}

// beyond adds up the parts that known lacks.
func beyond(parts, known []part) int64 {
	have := map[uint64]int{}
	for _, p := range known {
		have[p.digest]++
	}
	var sum int64
	for _, p := range parts {
		if have[p.digest]--; have[p.digest] < 0 {
			sum += p.most
		}
	}
	return sum
}

func (h *history) learn(p prompt, r *report) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.regional = h.regional || r.regional
	size := r.tokens.prompt()
	if size == 0 {
		return
	}
	if r.dialect == responses {
		repeated := slices.DeleteFunc(slices.Clone(p.parts), func(p part) bool { return p.turn })
		h.stored[r.id] = counted{repeated, size + r.tokens.output}
	}
	if p.previous == "" {
		h.excess = max(h.excess, size-framing-beyond(p.parts, nil))
		h.earlier = append(h.earlier[max(0, len(h.earlier)+1-remembered):], counted{p.parts, size})
	}
}
