// Package anthropicfake is a strict stand-in for Anthropic's Messages API. It
// rejects what the API is documented to reject, and bills a prompt cache by
// matching prefixes. It shares no code with the SDK or with errand's agents.
package anthropicfake

import (
	"cmp"
	"net/http"
	"sync"
	"testing"

	"errand/internal/money"
	"errand/internal/testkit/fake"
)

// lookBack is how many blocks before a breakpoint the cache is searched.
const lookBack = 20

type server struct {
	brain Brain
	cache fake.PrefixCache

	// What the fake has sent, so that it can tell what comes back changed.
	calls    sync.Map // issued, by tool_use id
	thoughts sync.Map // thought, by signature
	paused   sync.Map // the text of each paused turn
}

type issued struct{ toolset, signature string }

type thought struct {
	text, prefix string
	tokens       int
}

// Start runs a fake. A Claude model that it does not know is taken for the newest, and is free.
func Start(t testing.TB, brain Brain) *fake.Server {
	s := &server{brain: brain}
	return fake.Start(t, fake.Vendor{
		KeyVar: "ANTHROPIC_API_KEY", URLVar: "ANTHROPIC_BASE_URL", KeyHeader: "X-Api-Key",
		Error: errorBody, Handle: s.handle,
	})
}

type object = map[string]any

func errorBody(status int, message string) any {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}[status]
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": message}}
}

func (s *server) handle(req fake.Request) (fake.Response, error) {
	counting := req.Path == "/v1/messages/count_tokens"
	if !counting && req.Path != "/v1/messages" {
		return fake.Response{}, fake.Rejection{Status: http.StatusNotFound, Message: "no route " + req.Path}
	}
	if len(req.Body) > 32_000_000 {
		return fake.Response{}, fake.Rejection{Status: http.StatusRequestEntityTooLarge, Message: "Request exceeds the maximum size"}
	}
	p, err := s.parse(req, counting)
	if err != nil {
		return fake.Response{}, err
	}
	if counting {
		return fake.Response{Body: object{"input_tokens": p.tokens(len(p.spans))}}, nil
	}
	m, err := p.write(s.brain(p.Request))
	if err != nil {
		return fake.Response{}, fake.Rejection{Status: http.StatusNotImplemented, Message: err.Error()}
	}
	u := p.consume()
	u.output = m.tokens
	resp := fake.Response{Body: m.body(u), Cost: p.price(u)}
	if p.stream {
		resp.Events = m.events(u)
	}
	return resp, nil
}

type usage struct{ input, read, write, longWrite, output int }

// consume passes the prompt through the cache.
func (p *parser) consume() usage {
	longest := 0
	for _, m := range p.markers {
		p.spans[m.span].Store = true
		for i := max(0, m.span-lookBack+1); i <= m.span; i++ {
			p.spans[i].Lookup = true
		}
		if m.long {
			longest = p.tokens(m.span + 1)
		}
	}
	total, read, written := p.server.cache.Use(p.spans, p.model.leastCached)
	long := min(written, max(0, longest-read))
	return usage{input: total - read - written, read: read, write: written - long, longWrite: long}
}

func (p *parser) price(u usage) money.USD {
	m := p.model
	cost := fake.Cost(u.input, m.input) + fake.Cost(u.read, m.read) + fake.Cost(u.output, m.output) +
		fake.Cost(u.write, 1.25*m.input) + fake.Cost(u.longWrite, 2*m.input)
	if p.Model == "claude-haiku-5-5" && p.tokens(len(p.spans)) > 100_000 {
		return 5 * cost
	}
	return cost
}

func (u usage) body() object {
	return object{
		"input_tokens": u.input, "output_tokens": u.output,
		"cache_read_input_tokens": u.read, "cache_creation_input_tokens": u.write + u.longWrite,
		"cache_creation": object{"ephemeral_5m_input_tokens": u.write, "ephemeral_1h_input_tokens": u.longWrite},
		"service_tier":   "standard",
	}
}
