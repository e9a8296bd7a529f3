package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Class says what can be done about a failure.
type Class string

// The classes of failure.
const (
	// Retryable may pass if the request is sent again.
	Retryable Class = "retryable"
	// Overflow means that the conversation does not fit the model's window.
	Overflow Class = "overflow"
	// OutputCap means that the request allowed a longer reply than the provider does.
	OutputCap Class = "output-cap"
	// Quota means a spent balance or a limit of the plan, which a short wait does not lift.
	Quota Class = "quota"
	// Auth means that the key is missing or was refused.
	Auth Class = "auth"
	// Fatal is every other refusal.
	Fatal Class = "fatal"
)

// An Error is a provider's failure to reply.
type Error struct {
	Class Class
	// Status is the HTTP status, and zero when there was none.
	Status int
	// Message says what failed and what to do. It holds no key.
	Message string
	// Window and Prompt are sizes in tokens, where an overflow tells them.
	Window, Prompt int
	// RetryAfter is the wait that the provider asked for, if any.
	RetryAfter *time.Duration

	// words is what the provider said, in lower case.
	words string
	// asked is the output cap of the refused request.
	asked int
	// allowed is the output cap that the provider would accept, if it said so.
	allowed int
	// stubborn failures get fewer retries.
	stubborn bool
	// ifPersistent replaces Class when the retries run out.
	ifPersistent Class
}

func (e *Error) Error() string { return e.Message }

// Providers share no error codes, and gateways rewrap them under any status, so
// failures are told apart by their words, in lower case.
const (
	planLimitWords = `request too large for.*\((tpm|tpd)\)|request too large for.*tokens per`
	quotaWords     = `insufficient[_ ](quota|balance|credits|funds)|credit balance|per ?day|` +
		`(daily|weekly|monthly)[\w -]{0,24}(limit|quota)|(usage|spend|spending) limit|out of credits`
	rateWords = `\brate[_ -]?limit|tokens per min|resource_exhausted|throttl|too many tokens,? please wait|` +
		`too many requests|overloaded`
	outputCapWords = `max[_ ](completion_|output_)?tokens\W* (must be less than|is too large: \d+\. this model supports)|` +
		`maximum (allowed number of )?output tokens|maximum allowed number of output|can only afford|valid range of max_tokens|` +
		`tokens=\d+ cannot be greater than max_model_len`
	overflowWords = `context_length_exceeded|context_window_exceeded|exceed_context_size|request_too_large|` +
		`maximum (context|prompt|model|allowed input) length|prompt (is )?too long|input is too long|` +
		`exceeds? (the )?(available )?context (window|limit|size|length)|exceeds the maximum number of tokens|` +
		`reduce the length of the messages|max_tokens must be at least 1, got -|trying to keep the first|` +
		`(greater|longer|must be less) than the (model's )?context length|context size has been exceeded|` +
		`max_new_tokens. must be <=|too many tokens: (size limit|total number)`
	authWords     = `api[_ -]?key[\w ]{0,12}(invalid|not valid|expired)|(invalid|incorrect|valid)[_ ](x-)?api[_ -]?key|authentication_error`
	badInputWords = `invalid_request|invalid_argument|badrequest|not_found|permission_error|content_filter|invalid_prompt|invalid_image`
	hopelessWords = `requires more system memory|does not support|is not supported|must alternate`
	windowNumber  = `n_ctx\W+(\d+)|maximum (?:context|prompt|model) length (?:is|of) \(?(\d+)|` +
		`> (\d+)|with (\d+) maximum|tokens allowed \(?(\d+)|context length of only (\d+)|input length of (\d+)|` +
		`limit for this model is (\d+)|max_new_tokens. must be <= (\d+)|context length \((\d+)`
	promptNumber   = `n_prompt_tokens\W+(\d+)|too long: (\d+)|context limit: (\d+)|(?:resulted in|contains|request has|keep the first|given:) (\d+)|(?:token count|the input) \((\d+)`
	requestedTotal = `you requested (?:about )?(\d+) tokens`
	requestedReply = `(\d+) in the (?:completion|output)`
	allowedNumber  = "less than or equal to `?(\\d+)|can only afford (\\d+)|supports at most (\\d+)|output tokens \\((\\d+)|> (\\d+)|is \\[1, (\\d+)"
	waitWords      = `(?:try again|retry) in ((?:[\d.]+(?:ms|h|m|s))+)`
)

// Classify reads a provider's refusal. For an error inside a stream, status is 200.
func Classify(status int, header http.Header, body string) *Error {
	reason, code := readFailure(body)
	if status == http.StatusOK && code >= http.StatusBadRequest && code < 600 {
		status = code
	}
	words := strings.ToLower(reason + "\n" + body[:min(len(body), 8<<10)])
	if isHTML(body) {
		words = ""
	}
	e := &Error{Class: classOf(status, words), Status: status, Message: reason, RetryAfter: retryAfter(header, words), words: words}
	switch e.Class {
	case Overflow:
		e.Window = number(windowNumber, words)
		e.Prompt = cmp.Or(number(promptNumber, words), max(0, number(requestedTotal, words)-number(requestedReply, words)))
	case OutputCap:
		e.allowed = number(allowedNumber, words)
	case Retryable:
		if e.RetryAfter != nil && *e.RetryAfter > longestWait {
			e.Class = Quota
			e.Message += fmt.Sprintf(" (it asks for a wait of %s)", e.RetryAfter.Round(time.Second))
		}
	case Quota:
		if find(planLimitWords, words) != nil {
			e.Message += " (one request is over the plan's limit, so waiting will not help: compact the conversation, or switch model)"
		}
	}
	return e
}

// classOf tests first for what mentions tokens and yet is no overflow.
func classOf(status int, words string) Class {
	says := func(pattern string) bool { return find(pattern, words) != nil }
	switch {
	case says(outputCapWords):
		return OutputCap
	case says(planLimitWords), says(quotaWords), status == http.StatusPaymentRequired:
		return Quota
	case says(rateWords):
		return Retryable
	case says(overflowWords), status == http.StatusRequestEntityTooLarge:
		return Overflow
	case says(authWords), status == http.StatusUnauthorized:
		return Auth
	case says(hopelessWords):
		return Fatal
	case status == http.StatusOK && !says(badInputWords),
		status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests,
		status >= 500 && status != http.StatusNotImplemented:
		return Retryable
	}
	return Fatal
}

// readFailure finds the sentence meant for people, and any numeric code beside it.
func readFailure(body string) (reason string, code int) {
	var value any
	switch {
	case isHTML(body):
		reason = "an HTML page"
		if title := find(`(?is)<title[^>]*>(.*?)</title>`, body); title != nil {
			reason += fmt.Sprintf(" titled %q", strings.TrimSpace(title[1]))
		}
	case json.Unmarshal([]byte(body), &value) == nil:
		reason, code = digForMessage(value)
	}
	reason = strings.Join(strings.Fields(cmp.Or(reason, body)), " ")
	const longest = 600
	if len(reason) > longest {
		reason = strings.ToValidUTF8(reason[:longest], "") + "…"
	}
	return cmp.Or(reason, "no reason given"), code
}

func digForMessage(value any) (message string, code int) {
	switch value := value.(type) {
	case string:
		return value, 0
	case []any:
		if len(value) > 0 {
			return digForMessage(value[0])
		}
	case map[string]any:
		own, _ := value["code"].(float64)
		// A gateway keeps the upstream's words in metadata.raw, under a vague message of its own.
		for _, key := range []string{"error", "metadata", "raw", "message", "detail", "choices"} {
			if message, code = digForMessage(value[key]); message != "" {
				if sentence, ok := value["message"].(string); ok && key == "error" && len(sentence) > len(message) {
					message = sentence
				}
				return message, cmp.Or(code, int(own))
			}
		}
	}
	return "", 0
}

func retryAfter(header http.Header, words string) *time.Duration {
	spellings := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		spellings = append(spellings, time.Until(date).String())
	}
	if said := find(waitWords, words); said != nil {
		spellings = append(spellings, said[1])
	}
	for _, spelling := range spellings {
		if wait, err := time.ParseDuration(spelling); err == nil {
			return new(max(wait, 0))
		}
	}
	return nil
}

func isHTML(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "<") }

// find compiles its pattern on each use, which keeps that work off the path of a run that succeeds.
func find(pattern, s string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(s) }

// number returns what the one group that matched holds, or zero. It reads "8,192" as 8192.
func number(pattern, s string) int {
	groups := find(pattern, regexp.MustCompile(`(\d),(\d{3})(?:,(\d{3}))?`).ReplaceAllString(s, "$1$2$3"))
	if groups == nil {
		return 0
	}
	n, _ := strconv.Atoi(strings.Join(groups[1:], ""))
	return n
}
