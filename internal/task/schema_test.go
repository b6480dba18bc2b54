package task

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"errand/internal/testkit/must"
)

// validator checks a YAML text against a schema, as an editor does.
func validator(t *testing.T, written []byte) func(text string) error {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal(written, &schema); err != nil {
		t.Fatal(err)
	}
	resolved := must.Get(schema.Resolve(nil))
	return func(text string) error {
		var loaded, value any
		if err := yaml.Unmarshal([]byte(text), &loaded); err != nil {
			return err
		}
		if err := json.Unmarshal(must.Get(json.Marshal(loaded)), &value); err != nil {
			return err
		}
		return resolved.Validate(value)
	}
}

func TestSchemaAcceptsWhatTheLoaderAccepts(t *testing.T) {
	validate := validator(t, must.Get(Schema()))
	texts := []string{
		string(must.Get(os.ReadFile(shopTask))),
		minimal + "params: {n: 1..3, s: [a, b]}\nmaxSteps: '{{n}}'\nlock: false\nlogin: false\ntags: one\nallowConfirmation: yes",
		minimal + "params: [{d: Pixel 7}]\ndevice: '{{d}}'\nfiles: {bill.txt: receipt.txt}\nsolution: [wait, {back: true}, {dialog: dismiss}, {done: }]",
	}
	for _, text := range savedForms() {
		texts = append(texts, text)
	}
	project := must.Get(LoadProject(shopProject))
	saved := filepath.Join(t.TempDir(), "t.yaml")
	write(t, filepath.Join(filepath.Dir(saved), "receipt.txt"), "")
	for _, text := range texts {
		write(t, saved, text)
		must.Get(Load([]string{saved}, project))
		if err := validate(text); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
	if err := validator(t, must.Get(ProjectSchema()))(string(must.Get(os.ReadFile(shopProject)))); err != nil {
		t.Error(err)
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	validate := validator(t, must.Get(Schema()))
	for _, text := range []string{
		minimal + "maxStep: 3", minimal + "maxSteps: 201", minimal + "maxSteps: many", minimal + "solution: [{click: a, hover: b}]",
		withID("A"), strings.Replace(minimal, "goal: Do it\n", "", 1), upToChecks + "  []",
		upToChecks + "- {type: dom}", upToChecks + "- {type: page}", upToChecks + "- {type: url, pattern: a, selector: b}",
	} {
		if validate(text) == nil {
			t.Errorf("the schema accepts:\n%s", text)
		}
	}
}
