package runner

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"

	"errand/internal/artifact"
	"errand/internal/secret"
)

var urlInText = regexp.MustCompile(`(?:https?|wss?)://[^\s"'<>\\]+`)

// maskURLs masks the token-like values of every URL in a text.
func maskURLs(text string) string { return urlInText.ReplaceAllStringFunc(text, secret.MaskURL) }

// mask takes secrets and tokens out of a graded run. It visits every text field
// outside maps, so one that is added to the record is safe without being listed here.
func mask(r *artifact.Run, secrets *secret.Set) {
	maskValue(reflect.ValueOf(r), secrets)
}

func maskValue(v reflect.Value, secrets *secret.Set) {
	switch v.Kind() {
	case reflect.String:
		// Named types are errand's own enumerations.
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(maskURLs(secrets.Mask(v.String())))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			maskValue(v.Elem(), secrets)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !structural(field.Name) {
				maskValue(value, secrets)
			}
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() && v.Len() > 0 {
			v.SetBytes(secrets.MaskJSON(v.Bytes()))
		}
		if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				maskValue(v.Index(i), secrets)
			}
		}
	}
}

// structural reports whether a field holds a name or path that errand made. A
// short secret such as "demo" must not rewrite those.
func structural(field string) bool {
	switch field {
	case "SchemaVersion", "RunID", "TaskID", "Tags", "Agent", "Adapter", "Provider", "Model", "Fingerprint",
		"Screenshot", "FinalScreenshot", "Path", "State", "Outcome", "Type", "Kind", "Owner", "Method":
		return true
	}
	return false
}

// maskFile takes secrets out of a download, and removes it if that fails.
func maskFile(path string, secrets *secret.Set) error {
	data, err := os.ReadFile(path)
	if err == nil {
		if masked := secrets.Mask(string(data)); masked != string(data) {
			err = os.WriteFile(path, []byte(masked), 0o644)
		}
	}
	if err != nil {
		return os.Remove(path)
	}
	return nil
}
