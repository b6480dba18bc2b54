package openaifake

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"errand/internal/testkit/fake"
)

var namePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// definition declares a function or a reply's format.
type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Strict      *bool           `json:"strict"`
	Parameters  json.RawMessage `json:"parameters"`
	Schema      json.RawMessage `json:"schema"`
}

func (d definition) check(schema json.RawMessage) error {
	if !namePattern.MatchString(d.Name) {
		return fmt.Errorf("invalid name %q: it must match %s", d.Name, namePattern)
	}
	var root object
	if err := json.Unmarshal(schema, &root); err != nil || root["type"] != "object" {
		return fmt.Errorf("invalid schema for '%s': it must be a JSON Schema of 'type: \"object\"'", d.Name)
	}
	if d.Strict == nil || !*d.Strict {
		return nil
	}
	if err := checkStrict(root); err != nil {
		return fmt.Errorf("invalid schema for '%s': %w", d.Name, err)
	}
	return nil
}

// checkStrict holds a schema to the subset that strict mode takes.
func checkStrict(value any) error {
	schema, _ := value.(object)
	for _, keyword := range []string{"allOf", "oneOf", "not", "if", "dependentRequired", "patternProperties", "uniqueItems"} {
		if _, ok := schema[keyword]; ok {
			return fmt.Errorf("'%s' is not permitted", keyword)
		}
	}
	properties, _ := schema["properties"].(object)
	if schema["type"] == "object" && schema["additionalProperties"] != false {
		return fmt.Errorf("'additionalProperties' is required to be supplied and to be false, beside %v", slices.Sorted(maps.Keys(properties)))
	}
	required, _ := schema["required"].([]any)
	for name := range properties {
		if !slices.Contains(required, any(name)) {
			return fmt.Errorf("'required' must include every key in properties; missing '%s'", name)
		}
	}
	definitions, _ := schema["$defs"].(object)
	children, _ := schema["anyOf"].([]any)
	children = slices.Concat(children, slices.Collect(maps.Values(properties)), slices.Collect(maps.Values(definitions)))
	if items, ok := schema["items"]; ok {
		children = append(children, items)
	}
	for _, child := range children {
		if err := checkStrict(child); err != nil {
			return err
		}
	}
	return nil
}

// declare checks a function, and adds it to the request and its prompt.
func (d definition) declare(request *Request, p *prompt) error {
	request.Tools = append(request.Tools, fake.Tool{Name: d.Name, Description: d.Description, Parameters: d.Parameters})
	p.hidden(d.Name + d.Description + string(d.Parameters))
	return d.check(d.Parameters)
}
