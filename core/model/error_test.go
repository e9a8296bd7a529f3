package model_test

import (
	"strings"
	"testing"
	"time"

	"glrs/core/model"
)

func wrapped(message string) string { return `{"error":{"message":` + quote(message) + `}}` }

func TestOverflowIsKnownUnderAnyStatus(t *testing.T) {
	for body, want := range map[string][2]int{
		`{"error":{"code":"context_length_exceeded","message":"no"}}`:                                                 {},
		`{"error":{"type":"request_too_large","message":"Request exceeds the maximum size"}}`:                         {},
		wrapped("This model's maximum context length is 8192 tokens. However, your messages resulted in 9001 tokens"): {8192, 9001},
		wrapped("Your input exceeds the context window of this model"):                                                {},
		wrapped("prompt is too long: 210000 tokens > 200000 maximum"):                                                 {200000, 210000},
		`{"error":{"message":"prompt is too long: 12 tokens \u003e 10 maximum"}}`:                                     {10, 12},
		wrapped("input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"):                         {200000, 199000},
		"[" + wrapped("The input token count (12) exceeds the maximum number of tokens allowed (10).") + "]":          {10, 12},
		wrapped("The input token count exceeds the maximum number of tokens allowed 10"):                              {10, 0},
		wrapped("This endpoint's maximum context length is 100 tokens. However, you requested about 150 tokens " +
			"(110 of text input, 10 of tool input, 30 in the output)"): {100, 120},
		`{"error":{"message":"Provider returned error","metadata":{"raw":"Input length 12 exceeds the maximum allowed input length of 10 tokens"}}}`: {10, 0},
		wrapped("Please reduce the length of the messages or completion"):                                                                            {},
		`{"error":"This model's maximum prompt length is 10 but the request contains 12 tokens"}`:                                                    {10, 12},
		`{"object":"error","message":"Prompt contains 12 tokens, too large for model with 10 maximum context length"}`:                               {10, 12},
		`{"error":{"message":"request exceeds the available context size","n_prompt_tokens":12,"n_ctx":10}}`:                                         {10, 12},
		`{"message":"The prompt is longer than the maximum model length of 10"}`:                                                                     {10, 0},
		`{"message":"max_tokens must be at least 1, got -186."}`:                                                                                     {},
		wrapped("'max_tokens' is too large: 5. This model's maximum context length is 10 tokens and your request has 8 input tokens"):                {10, 8},
		`{"error":"Trying to keep the first 12 tokens. However, the model is loaded with context length of only 10 tokens"}`:                         {10, 12},
		`{"error":"The number of tokens to keep is greater than the context length"}`:                                                                {},
		`{"error":"Context size has been exceeded."}`:                                                                                                {},
		`{"error":"prompt too long; exceeded max context length by 4 tokens"}`:                                                                       {},
		wrapped("Requested token count EXCEEDS THE MODEL'S MAXIMUM CONTEXT LENGTH of 131,072 tokens"):                                                {131072, 0},
		wrapped("too many tokens: size limit exceeded by 2 tokens. The limit for this model is 10 tokens."):                                          {10, 0},
		wrapped("`inputs` tokens + `max_new_tokens` must be <= 10. Given: 12 `inputs` tokens and 3 `max_new_tokens`"):                                {10, 12},
		wrapped("The input (12 tokens) is longer than the model's context length (10 tokens)."):                                                      {10, 12},
		wrapped("This model's maximum context length is 10 tokens. However, you requested 4 output tokens and your prompt contains at least 7"):      {10, 0},
	} {
		for _, status := range []int{200, 400, 503} {
			e := model.Classify(status, nil, body)
			if e.Class != model.Overflow || [2]int{e.Window, e.Prompt} != want {
				t.Errorf("%d %s\nis %s with sizes %d and %d, want an overflow with %v", status, body, e.Class, e.Window, e.Prompt, want)
			}
		}
	}
}

func TestWhatOnlyLooksLikeOverflow(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   model.Class
	}{
		{429, `{"error":{"type":"rate_limit_error","message":"40,000 input tokens per minute. Please reduce the prompt length"}}`, model.Retryable},
		{429, wrapped("Rate limit reached for m on tokens per min (TPM): Limit 6000, Used 5000. See the billing page"), model.Retryable},
		{413, `{"error":{"code":"rate_limit_exceeded","message":"Request too large for m on tokens per minute (TPM): Limit 6000, Requested 9000"}}`, model.Quota},
		{429, wrapped("Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000"), model.Quota},
		{429, `{"error":{"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota: input_token_count","details":[{"quotaId":"InputTokensPerModelPerMinute"}]}}`, model.Retryable},
		{429, `{"error":{"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota: input_token_count","details":[{"quotaId":"InputTokensPerModelPerDay"}]}}`, model.Quota},
		{429, `{"error":{"code":"insufficient_quota","message":"You exceeded your current quota"}}`, model.Quota},
		{400, `{"message":"Too many tokens, please wait before trying again."}`, model.Retryable},
		{400, wrapped("max_completion_tokens must be less than or equal to 8192, the context_window is larger"), model.OutputCap},
		{400, wrapped("max_tokens (9000) exceeds model's maximum output tokens (8192)"), model.OutputCap},
		{400, wrapped("max_completion_tokens=9000 cannot be greater than max_model_len=max_total_tokens=8192"), model.OutputCap},
		{402, wrapped("You requested up to 9000 tokens, but can only afford 80"), model.OutputCap},
		{402, wrapped("Pay up"), model.Quota},
		{400, wrapped("API key not valid. Please pass a valid API key."), model.Auth},
		{400, wrapped("Invalid schema for function 'get_rate_limit'"), model.Fatal},
		{400, wrapped("Unknown parameter"), model.Fatal},
		{529, "", model.Retryable},
	} {
		if got := model.Classify(c.status, nil, c.body).Class; got != c.want {
			t.Errorf("%d %s\nis %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestARequestOverThePlanSaysWhatHelps(t *testing.T) {
	failure := model.Classify(429, nil, wrapped("Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000"))
	holds(t, failure.Message, "Limit 30000", "waiting will not help: compact the conversation, or switch model")
}

func TestReasonIsOneShortLine(t *testing.T) {
	equal(t, model.Classify(400, nil, `{"error":"Bad Request","message":"The field\n  x is unknown"}`).Message, "The field x is unknown")
	equal(t, model.Classify(400, nil, "a"+strings.Repeat("語", 1000)).Message, "a"+strings.Repeat("語", 199)+"…")
	equal(t, *model.Classify(429, nil, wrapped("Please try again in 1m2.5s.")).RetryAfter, 62500*time.Millisecond)
}
