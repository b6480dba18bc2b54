package llm_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"errand/internal/artifact"
	"errand/internal/llm"
	"errand/internal/meter"
	"errand/internal/page"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/anyfake"
	"errand/internal/testkit/fake/openaifake"
	"errand/internal/testkit/must"
)

// fixture is one model, whose provider gives the replies in order.
type fixture struct {
	*testing.T
	model  meter.Model
	server *fake.Server
	acct   *meter.Account
	seen   []anyfake.Request
}

// eachModel runs a test on a model of every wire format and every variant of one.
func eachModel(t *testing.T, terms meter.Terms, replies []anyfake.Reply, test func(*fixture)) {
	t.Parallel()
	for _, name := range []string{
		"claude-opus-5-5", "claude-haiku-4-5", "gpt-6-luna", "gpt-5.4-mini", "gpt-4.1", "gemini-4-neon", "gemini-2.5-flash",
		"openrouter/anthropic/claude-sonnet-4.6", "openrouter/openai/gpt-6-luna", "openrouter/qwen/qwen3-vl",
	} {
		model := must.Get(meter.ParseModel(name))
		if terms.Cap > 0 && !meter.New(meter.Config{}).Priced(model) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			f, next := &fixture{T: t, model: model}, fake.Sequence[anyfake.Request](replies...)
			f.server = anyfake.Start(t, func(r anyfake.Request) anyfake.Reply {
				f.seen = append(f.seen, r)
				return next(r)
			})[model.Provider]
			f.acct = agenttest.Account(t, f.server, terms)
			test(f)
		})
	}
}

type verdict struct {
	Why string `json:"why"`
	OK  bool   `json:"ok"`
}

func request(model meter.Model, parts ...llm.Part) llm.Request {
	return llm.Request{
		Model: model, System: "Decide.", Name: "verdict", Parts: append(parts, llm.Part{Text: "Well?"}), Effort: "low",
		Schema: map[string]any{
			"type": "object", "additionalProperties": false, "required": []string{"why", "ok"},
			"properties": map[string]any{"why": map[string]string{"type": "string"}, "ok": map[string]string{"type": "boolean"}},
		},
	}
}

func (f *fixture) ask(r llm.Request) (out verdict, result llm.Result, err error) {
	result, err = llm.Ask(f.Context(), f.acct, r, &out)
	return out, result, err
}

func good() anyfake.Reply { return anyfake.JSON(verdict{"fine", true}) }

func TestAsk(t *testing.T) {
	eachModel(t, meter.Terms{}, []anyfake.Reply{good()}, func(f *fixture) {
		picture := agenttest.Screenshot(64, 40, 9)
		r := request(f.model, llm.Part{Text: " "}, llm.Part{Text: "Look.", Image: picture, Stable: true})
		r.Purpose = artifact.ForJudge
		out, result, err := f.ask(r)
		if err != nil || out != (verdict{"fine", true}) || result.Repairs != 0 || result.StopReason == "" {
			f.Fatalf("got %+v, %+v, %v", out, result, err)
		}
		seen := f.seen[0]
		if !strings.HasPrefix(seen.Prompt, "Decide.") || !strings.Contains(seen.Latest, "Look.") || !cmp.Equal(seen.Images, []page.Image{*picture}) {
			f.Errorf("the model saw %q and %d pictures", seen.Prompt, len(seen.Images))
		}
		order := gjson.GetBytes(seen.Schema, "properties.@keys").Raw
		if f.model.Provider == meter.Google {
			order = gjson.GetBytes(seen.Schema, "propertyOrdering").Raw
		}
		if order != `["why","ok"]` {
			f.Errorf("the properties come in the order %s", order)
		}
		if calls := f.acct.Calls(); len(calls) != 1 || calls[0].Purpose != artifact.ForJudge {
			f.Errorf("calls: %+v", calls)
		}
	})
}

func TestAskRepairsOnce(t *testing.T) {
	for flaw, bad := range map[string]anyfake.Reply{
		"not JSON":       anyfake.Say("Sure! It is fine."),
		"fit the schema": anyfake.Say(`{"why":"fine"}`),
		"no answer":      {},
		"cut off":        {Text: good().Text, Reasoning: 100_000},
		"give a reason":  anyfake.JSON(verdict{"", true}),
	} {
		t.Run(flaw, func(t *testing.T) {
			eachModel(t, meter.Terms{}, []anyfake.Reply{bad, good(), bad}, func(f *fixture) {
				var out verdict
				r := request(f.model)
				r.Check = func() error {
					if out.Why == "" {
						return errors.New("give a reason")
					}
					return nil
				}
				result, err := llm.Ask(f.Context(), f.acct, r, &out)
				if err != nil || out.Why != "fine" || result.Repairs != 1 || !strings.Contains(f.seen[1].Latest, flaw) {
					f.Fatalf("got %+v, %+v, %v", out, result, err)
				}
				result, err = llm.Ask(f.Context(), f.acct, r, &out)
				if !errors.Is(err, llm.ErrMalformed) || result.Repairs != 1 || len(f.seen) != 4 {
					f.Errorf("after %d calls: %+v, %v", len(f.seen), result, err)
				}
			})
		})
	}
}

func TestAskRefused(t *testing.T) {
	eachModel(t, meter.Terms{}, []anyfake.Reply{{Refusal: "No."}}, func(f *fixture) {
		if _, _, err := f.ask(request(f.model)); !errors.Is(err, llm.ErrRefused) || len(f.seen) != 1 {
			f.Errorf("after %d calls: %v", len(f.seen), err)
		}
	})
}

func TestPolicyErrorIsARefusal(t *testing.T) {
	t.Parallel()
	server := fake.Start(t, fake.Vendor{
		KeyVar: "OPENAI_API_KEY", URLVar: "OPENAI_BASE_URL", KeyHeader: "Authorization",
		Error: func(int, string) any { return `{"error":{"message":"Flagged.","code":"invalid_prompt"}}` },
	})
	server.Fail(400)
	_, err := llm.Ask(t.Context(), agenttest.Account(t, server, meter.Terms{}), request(meter.Model{Provider: meter.OpenAI, ID: "gpt-6-luna"}), new(verdict))
	if !errors.Is(err, llm.ErrRefused) || !strings.Contains(err.Error(), "Flagged.") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheMeterRetries(t *testing.T) {
	eachModel(t, meter.Terms{}, []anyfake.Reply{good()}, func(f *fixture) {
		f.server.Fail(fake.RateLimit, fake.ErrorIn200, fake.Empty)
		if _, result, err := f.ask(request(f.model)); err != nil || result.Repairs != 0 {
			f.Fatalf("got %+v, %v", result, err)
		}
		f.server.Fail(slices.Repeat([]fake.Fault{fake.ServerError}, 50)...)
		_, _, err := f.ask(request(f.model))
		// The error is the meter's own, with no SDK's wording or address around it.
		if e, ok := errors.AsType[*meter.ProviderError](err); !ok || e.Status != 500 || e.Error() != err.Error() {
			f.Errorf("got %v", err)
		}
		if calls := f.acct.Calls(); len(calls) != 2 || len(f.server.Requests()) != 2+calls[0].Retries+calls[1].Retries {
			f.Errorf("%d requests for the calls %+v", len(f.server.Requests()), calls)
		}
	})
}

func TestCapComesThrough(t *testing.T) {
	eachModel(t, meter.Terms{Cap: 1}, []anyfake.Reply{good()}, func(f *fixture) {
		if _, _, err := f.ask(request(f.model)); !errors.Is(err, meter.ErrCap) || len(f.seen) > 0 {
			f.Errorf("after %d calls: %v", len(f.seen), err)
		}
	})
}

// A history that grows by one part a step, before a page that changes each time.
func TestGrowingPrefixIsCached(t *testing.T) {
	eachModel(t, meter.Terms{}, []anyfake.Reply{good()}, func(f *fixture) {
		history := []llm.Part{{Text: strings.Repeat("The task. ", 2000), Stable: true}}
		for step := range 8 {
			history = append(history, llm.Part{Text: fmt.Sprint("Step ", step)})
			parts := append(slices.Clone(history), llm.Part{Text: strings.Repeat(fmt.Sprint("Page ", step), 500)})
			parts[len(history)-1].Stable = true
			if _, _, err := f.ask(request(f.model, parts...)); err != nil {
				f.Fatal(err)
			}
		}
		if last := f.acct.Calls()[7].Usage; last.CacheReadTokens < 4900 || last.CacheCreationTokens > 5 {
			f.Errorf("the last call used %+v", last)
		}
		r := request(f.model, history...)
		r.NoCache = true
		if _, _, err := f.ask(r); err != nil {
			f.Fatal(err)
		}
		if used := f.acct.Calls()[8].Usage; llm.CanSkipCache(f.model) != (used.CacheReadTokens+used.CacheCreationTokens == 0) {
			f.Errorf("with NoCache, the call used %+v", used)
		}
	})
}

func TestCompatibleServer(t *testing.T) {
	t.Parallel()
	server := openaifake.StartCompatible(t, func(r openaifake.Request) openaifake.Reply {
		if !strings.Contains(r.Messages[0].Text, `"why":{"type":"string"}`) || r.MaxTokens == 0 {
			t.Errorf("the model is not told the schema, or has no limit: %+v", r)
		}
		return openaifake.Reply{Text: "```json\n" + good().Text + "\n```"}
	})
	var out verdict
	result, err := llm.Ask(t.Context(), agenttest.Account(t, server, meter.Terms{}), request(meter.Model{Provider: meter.OpenAI, ID: "gpt-oss:20b"}), &out)
	if err != nil || !out.OK || result.Repairs != 0 {
		t.Errorf("got %+v, %+v, %v", out, result, err)
	}
}

func TestSDKsIgnoreTheProcessEnvironment(t *testing.T) {
	const leak = "from-the-environment"
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY", "OPENAI_ORG_ID", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GENAI_API_VERSION"} {
		t.Setenv(name, leak)
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: "+leak)
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: "+leak)
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	servers := anyfake.Start(t, anyfake.Script(good()))
	acct := agenttest.Account(t, servers, meter.Terms{})
	for provider, id := range map[meter.Provider]string{meter.Anthropic: "claude-opus-4-8", meter.OpenAI: "gpt-6-luna", meter.Google: "gemini-4-neon"} {
		if _, err := llm.Ask(t.Context(), acct, request(meter.Model{Provider: provider, ID: id}), new(verdict)); err != nil {
			t.Fatal(err)
		}
		if r := servers[provider].Requests()[0]; strings.Contains(fmt.Sprint(r.Header, r.Path), leak) {
			t.Errorf("%s got %s with %v", provider, r.Path, r.Header)
		}
	}
}

func TestCheckEffort(t *testing.T) {
	t.Parallel()
	for choice, ok := range map[string]bool{
		"claude-opus-4-8 max": true, "claude-fable-6 low": true, "claude-opus-4-8 none": false, "claude-haiku-4-5-20251001 low": false,
		"claude-sonnet-4-20250514 low": false, "gpt-6.1-sol none": true, "gpt-4.1 low": false, "openai/qwen3:8b high": true,
		"gemini-4-neon xhigh": true, "gemini-4-neon max": false, "gemini-2.5-flash low": false, "gemini-2.5-flash ": true,
	} {
		name, effort, _ := strings.Cut(choice, " ")
		model, _ := meter.ParseModel(name)
		if err := llm.CheckEffort(model, effort); (err == nil) != ok {
			t.Errorf("%s: %v", choice, err)
		}
	}
}
