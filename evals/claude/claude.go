package claude

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/internal/retryafter"
)

// DefaultModel is the model whose prices are the default ones.
const DefaultModel = anthropic.ModelClaudeSonnet4_6

const (
	// maxOutput is room for a short thought and one action.
	maxOutput = 1024
	callLimit = 2 * time.Minute
)

// Agent is an agent.Agent.
type Agent struct {
	messages anthropic.MessageService
	model    anthropic.Model
}

// New returns an agent. An empty base URL is Anthropic's own.
func New(key, baseURL, model string) *Agent {
	// A retry inside the SDK would be a call for which nothing was reserved.
	opts := []option.RequestOption{
		option.WithEnvironmentProduction(),
		option.WithAPIKey(key),
		option.WithMaxRetries(0),
		option.WithRequestTimeout(callLimit),
	}
	if baseURL != "" {
		opts = append(opts, option.WithBaseURL(baseURL))
	}
	return &Agent{anthropic.NewMessageService(opts...), model}
}

// Worst counts a token for each byte of text, which no tokeniser exceeds.
func (a *Agent) Worst(o agent.Observation) agent.Usage {
	// The API adds a few hundred tokens of its own to a call with tools. A picture costs a token for
	// each 750 pixels, or for each patch of 28 by 28.
	const framing, pixelsPerToken, patch = 1000, 750, 28
	v := viewOf(o)
	text := len(system) + len(toolProperties) + len(v.prompt())
	return agent.Usage{Input: framing + text + (v.size.X+patch)*(v.size.Y+patch)/pixelsPerToken, Output: maxOutput}
}

// Act asks the model for the next action.
func (a *Agent) Act(ctx context.Context, o agent.Observation) (agent.Action, agent.Usage, error) {
	v := viewOf(o)
	picture, err := v.picture()
	if err != nil {
		return agent.Action{}, agent.Usage{}, err
	}
	reply, err := a.messages.New(ctx, anthropic.MessageNewParams{
		Model:     a.model,
		MaxTokens: maxOutput,
		System:    []anthropic.TextBlockParam{{Text: system}},
		Tools:     []anthropic.ToolUnionParam{{OfTool: tool()}},
		ToolChoice: anthropic.ToolChoiceUnionParam{
			OfAuto: &anthropic.ToolChoiceAutoParam{DisableParallelToolUse: anthropic.Bool(true)},
		},
		Messages: []anthropic.MessageParam{
			anthropic.NewUserMessage(
				anthropic.NewTextBlock(v.prompt()),
				anthropic.NewImageBlockBase64("image/png", picture),
			),
		},
	})
	if err != nil {
		return agent.Action{}, agent.Usage{}, classify(err)
	}
	action, err := v.action(reply)
	return action, usage(reply.Usage), err
}

// usage is zero unless the reply counts both ways. No call asks for caching, so cached tokens are plain ones.
func usage(u anthropic.Usage) agent.Usage {
	input := u.InputTokens + u.CacheCreationInputTokens + u.CacheReadInputTokens
	if input <= 0 || u.OutputTokens <= 0 {
		return agent.Usage{}
	}
	return agent.Usage{Input: int(input), Output: int(u.OutputTokens)}
}

var outOfMoney = regexp.MustCompile(`credit balance|usage limits`)

func classify(err error) error {
	var refusal *anthropic.Error
	if !errors.As(err, &refusal) {
		return fmt.Errorf("%w: %w", agent.ErrPassing, err)
	}
	capped := []anthropic.ErrorCode{
		anthropic.ErrorCodeContractSpendLimitReached,
		anthropic.ErrorCodeEnforcedSpendLimitReached,
	}
	switch status := refusal.StatusCode; {
	// An empty balance, and a limit that was set in the console, come as a plain 400 with no code.
	case status == http.StatusPaymentRequired || refusal.Type() == anthropic.ErrorTypeBillingError ||
		slices.Contains(capped, refusal.ErrorCode()) || outOfMoney.MatchString(refusal.Message):
		return fmt.Errorf("%w: %w", agent.ErrBilling, err)
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		wait, _ := retryafter.Parse(refusal.Response.Header, time.Now())
		return fmt.Errorf("%w: %w", &agent.BusyError{Wait: wait}, err)
	}
	return err
}
