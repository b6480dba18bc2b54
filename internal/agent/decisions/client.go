package decisions

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"errand/internal/agent/decisions/wire"
	"errand/internal/meter"
)

// errTooLong means that the server refused a request for its number of tokens.
var errTooLong = errors.New("the request is too long for the model")

// client calls a decisions model through the meter, which prices and retries.
type client struct {
	provider meter.Provider
	meter.Connection
}

func (c client) url() string {
	if c.provider == meter.OpenRouter {
		return strings.TrimSuffix(c.BaseURL, "/v1") + "/alpha/decisions"
	}
	return c.BaseURL + "/v1/systemone"
}

func (c client) ask(ctx context.Context, request wire.Request) (wire.Answers, error) {
	data, err := c.post(ctx, request)
	// OpenRouter passes TypeSafe's error on as text inside its own.
	if err != nil && strings.Contains(err.Error(), "max_tokens_exceeded") {
		return nil, fmt.Errorf("%w: %w", errTooLong, err)
	}
	if err != nil {
		return nil, err
	}
	var reply struct {
		Answers wire.Answers `json:"answers"`
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return nil, fmt.Errorf("reading the reply of %s: %w", c.provider, err)
	}
	return reply.Answers, nil
}

func (c client) post(ctx context.Context, request wire.Request) ([]byte, error) {
	body, err := wire.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.Client.Do(req)
	if err != nil {
		return nil, meter.Unwrap(err)
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}
