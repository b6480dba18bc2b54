// Package openaifake is a strict stand-in for OpenAI's Responses and chat
// completions APIs, for OpenRouter, and for a self-hosted compatible server. Its
// wire types follow the vendors' API references, and share nothing with the SDK.
package openaifake

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"errand/internal/testkit/fake"
)

type host int

const (
	openAI host = iota
	openRouter
	selfHosted
)

type server struct {
	host   host
	brain  Brain
	cache  fake.PrefixCache
	serial atomic.Int64
	stored sync.Map // conversations, by the id of their last response
}

// Start runs a fake of OpenAI. A model that it does not know is taken for the
// newest, and is free.
func Start(t testing.TB, brain Brain) *fake.Server {
	return start(t, openAI, brain, fake.Vendor{KeyVar: "OPENAI_API_KEY", URLVar: "OPENAI_BASE_URL", Root: "/v1"})
}

// StartOpenRouter runs a fake of OpenRouter's chat completions, which states each
// call's cost. It serves any maker/model.
func StartOpenRouter(t testing.TB, brain Brain) *fake.Server {
	return start(t, openRouter, brain, fake.Vendor{KeyVar: "OPENROUTER_API_KEY", URLVar: "OPENROUTER_BASE_URL", Root: "/api/v1"})
}

// StartCompatible runs a fake of a self-hosted server. It is free, has only chat
// completions, and takes only what llama.cpp, Ollama and vLLM all honour.
func StartCompatible(t testing.TB, brain Brain) *fake.Server {
	return start(t, selfHosted, brain, fake.Vendor{KeyVar: "OPENAI_API_KEY", URLVar: "OPENAI_BASE_URL", Root: "/v1"})
}

func start(t testing.TB, host host, brain Brain, vendor fake.Vendor) *fake.Server {
	s := &server{host: host, brain: brain}
	vendor.KeyHeader, vendor.Error = "Authorization", s.errorBody
	vendor.Handle = func(r fake.Request) (fake.Response, error) {
		switch {
		case r.Path == vendor.Root+"/chat/completions":
			return s.complete(r.Body)
		case r.Path == vendor.Root+"/responses" && host == openAI:
			return s.respond(r.Body)
		}
		return fake.Response{}, fake.Rejection{Status: http.StatusNotFound, Message: "Invalid URL (POST " + r.Path + ")"}
	}
	return fake.Start(t, vendor)
}

func (s *server) errorBody(status int, message string) any {
	if s.host == openRouter {
		return object{"error": object{"code": status, "message": message}}
	}
	kind := "invalid_request_error"
	if status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	} else if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}

func (s *server) id(prefix string) string { return fmt.Sprintf("%s%06d", prefix, s.serial.Add(1)) }

type object = map[string]any
