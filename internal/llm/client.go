// Package llm talks to language models through the meter: a client for each
// vendor's SDK, one structured call over all of them, and a tool conversation.
package llm

import (
	"context"
	"fmt"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"errand/internal/artifact"
	"errand/internal/meter"
)

// Anthropic returns a metered client that neither retries nor reads the environment.
func Anthropic(acct *meter.Account, purpose artifact.Purpose) anthropic.Client {
	conn := acct.Connect(meter.Anthropic, purpose)
	return anthropic.NewClient(
		anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithBaseURL(conn.BaseURL),
		anthropicoption.WithAPIKey(conn.Key),
		anthropicoption.WithHTTPClient(conn.Client),
		anthropicoption.WithMaxRetries(0),
		// The SDK's own ten minutes would count the meter's queueing, and would have
		// it refuse a large max_tokens. The run's time limit is what ends a call.
		anthropicoption.WithRequestTimeout(24*time.Hour),
	)
}

// openAIClient returns a metered client for OpenAI, OpenRouter or a compatible server.
// It neither retries nor reads the environment. Of its services, Chat and
// Responses are set.
func openAIClient(acct *meter.Account, provider meter.Provider, purpose artifact.Purpose) openai.Client {
	conn := acct.Connect(provider, purpose)
	options := []openaioption.RequestOption{
		openaioption.WithBaseURL(conn.BaseURL),
		openaioption.WithAPIKey(conn.Key),
		openaioption.WithHTTPClient(conn.Client),
		openaioption.WithMaxRetries(0),
	}
	// openai.NewClient would add OPENAI_CUSTOM_HEADERS and the organisation's id to
	// every request, whichever server it goes to.
	return openai.Client{
		Options:   options,
		Chat:      openai.NewChatService(options...),
		Responses: responses.NewResponseService(options...),
	}
}

// geminiClient returns a metered client for the Gemini API that does not retry. Every
// setting that the SDK would take from the environment is given.
func geminiClient(ctx context.Context, acct *meter.Account, purpose artifact.Purpose) (*genai.Client, error) {
	conn := acct.Connect(meter.Google, purpose)
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey:      conn.Key,
		Backend:     genai.BackendGeminiAPI,
		HTTPClient:  conn.Client,
		HTTPOptions: genai.HTTPOptions{BaseURL: conn.BaseURL, APIVersion: "v1beta"},
	})
	if err != nil {
		return nil, fmt.Errorf("set up the Gemini client: %w", err)
	}
	return client, nil
}
