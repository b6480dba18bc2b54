package geminifake

import (
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"errand/internal/testkit/fake"
)

func TestParseRejects(t *testing.T) {
	t.Parallel()
	const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
	const answer = "contents.2.parts.0.functionResponse."
	said := new(server).content(Reply{Calls: []Call{{Name: "click", Args: Args{"x": 1, "y": 2}, Confirm: "Sure?"}}}, "gemini-4-neon")
	valid := `{"tools":[{"computerUse":{"environment":"ENVIRONMENT_BROWSER"}}],"contents":[{"role":"user","parts":[{"text":"go"}]},` + fake.Encode(said) + `,
		{"role":"user","parts":[{"functionResponse":{"id":"call-1","name":"click","response":{"url":"http://shop.test/","safety_acknowledgement":"true"},
		"parts":[{"inlineData":{"mimeType":"image/png","data":"` + pixel + `"}}]}}]}]}`
	if _, err := parse("gemini-4-neon", []byte(valid)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path  string
		value any // nil deletes
		want  string
	}{
		{"contents.1.parts.0.thoughtSignature", nil, "thought_signature"},
		{"contents.1.parts.0.functionCall.args.x", 5, "thought_signature"},
		{"contents.2", nil, "end with a user turn"},
		{"contents.2.parts.0", object{"text": "done"}, "as many function responses"},
		{"contents.2.parts.1", object{"text": "also"}, "nothing else"},
		{"contents.0.parts.0.text", "", "one initialized field"},
		{answer + "id", nil, "id and name"},
		{answer + "response.url", nil, "URL"},
		{answer + "response.safety_acknowledgement", nil, "acknowledge"},
		{answer + "parts", nil, "image/png"},
		{"generationConfig.temperature", 1, "sampling"},
		{"generationConfig.thinkingConfig.thinkingLevel", "MAX", "thinking_level"},
		{"tools.0.computerUse.displayWidth", 9, "unknown field"},
	} {
		body, _ := sjson.Set(valid, c.path, c.value)
		if c.value == nil {
			body, _ = sjson.Delete(valid, c.path)
		}
		if _, err := parse("gemini-4-neon", []byte(body)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %v: got %v, want an error with %q", c.path, c.value, err, c.want)
		}
	}
}
