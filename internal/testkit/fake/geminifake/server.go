// Package geminifake is a strict stand-in for the Gemini API's generateContent. Its
// wire types follow Google's API reference, and share nothing with the SDK.
package geminifake

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"errand/internal/money"
	"errand/internal/testkit/fake"
)

const (
	maxRequest  = 20 << 20 // bytes, with inline pictures
	leastCached = 4096     // tokens
)

type server struct {
	brain  Brain
	cache  fake.PrefixCache
	serial atomic.Int64
}

// Start runs the fake. A model that it does not know is taken for the newest, and is free.
func Start(t testing.TB, brain Brain) *fake.Server {
	s := &server{brain: brain}
	return fake.Start(t, fake.Vendor{
		KeyVar: "GEMINI_API_KEY", URLVar: "GOOGLE_GEMINI_BASE_URL", KeyHeader: "X-Goog-Api-Key",
		Error: errorBody, Handle: s.generate,
	})
}

type object = map[string]any

func errorBody(status int, message string) any {
	name := map[int]string{
		http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusNotFound: "NOT_FOUND",
		http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusInternalServerError: "INTERNAL",
	}[status]
	return object{"error": object{"code": status, "message": message, "status": cmp.Or(name, "UNAVAILABLE")}}
}

var route = regexp.MustCompile(`^/v1beta/models/(gemini-[\w.-]+):generateContent$`)

func (s *server) generate(r fake.Request) (fake.Response, error) {
	match := route.FindStringSubmatch(r.Path)
	if match == nil {
		return fake.Response{}, fake.Rejection{Status: http.StatusNotFound, Message: r.Path + " is not found"}
	}
	if len(r.Body) > maxRequest {
		return fake.Response{}, fmt.Errorf("request payload size exceeds the limit: %d bytes", maxRequest)
	}
	p, err := parse(match[1], r.Body)
	if err != nil {
		return fake.Response{}, err
	}
	prompt, cached, _ := s.cache.Use(p.spans, leastCached)
	reply, tokens := s.brain(p.Request).within(p.MaxTokens)

	usage := object{"promptTokenCount": prompt, "totalTokenCount": prompt + tokens + reply.Thinking}
	for name, count := range map[string]int{"cachedContentTokenCount": cached, "candidatesTokenCount": tokens, "thoughtsTokenCount": reply.Thinking} {
		if count > 0 { // protocol buffers leave out a zero
			usage[name] = count
		}
	}
	body := object{"modelVersion": p.Model, "responseId": fmt.Sprint("r", s.serial.Add(1)), "usageMetadata": usage}
	if reply.Blocked != "" {
		body["promptFeedback"] = object{"blockReason": reply.Blocked}
	} else {
		body["candidates"] = []object{{"index": 0, "finishReason": cmp.Or(reply.Finish, "STOP"), "content": s.content(reply, p.Model)}}
	}
	return fake.Response{Body: body, Cost: cost(p.Model, prompt-cached, cached, tokens+reply.Thinking)}, nil
}

func (s *server) content(reply Reply, model string) content {
	c := content{Role: "model"}
	if reply.Text != "" {
		c.Parts = append(c.Parts, part{Text: &reply.Text})
	}
	for i, call := range reply.Calls {
		p := part{FunctionCall: &functionCall{Name: call.Name, Args: Args{}}}
		maps.Copy(p.FunctionCall.Args, call.Args)
		if call.Confirm != "" {
			p.FunctionCall.Args["safety_decision"] = object{"decision": "require_confirmation", "explanation": call.Confirm}
		}
		if !beforeThree(model) {
			p.FunctionCall.ID = fmt.Sprint("call-", s.serial.Add(1))
			if i == 0 {
				p.ThoughtSignature = sign(p.FunctionCall)
			}
		}
		c.Parts = append(c.Parts, p)
	}
	return c
}

// sign ties a thought signature to its call, so that neither can change or move.
func sign(call *functionCall) []byte {
	args := ""
	if len(call.Args) > 0 {
		args = fake.Encode(call.Args)
	}
	sum := sha256.Sum256([]byte(call.ID + call.Name + args))
	return sum[:]
}

// beforeThree tells the models that have no call ids, signatures or thinking levels.
func beforeThree(model string) bool { return strings.HasPrefix(model, "gemini-2") }

func cost(model string, input, cached, output int) money.USD {
	rates := map[string][3]float64{
		"gemini-3.5-flash":  {1.50, 0.15, 9},
		"gemini-3.8-flash":  {1.50, 0.15, 7.50},
		"gemini-4-hydrogen": {1.50, 0.075, 7.50},
		"gemini-4-neon":     {3, 0.15, 15},
		"gemini-4-carbon":   {4, 0.20, 20},
		"gemini-4-argon":    {4, 0.20, 20},
	}[model]
	return fake.Cost(input, rates[0]) + fake.Cost(cached, rates[1]) + fake.Cost(output, rates[2])
}
