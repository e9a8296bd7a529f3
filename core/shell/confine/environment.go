package confine

import (
	"regexp"
	"strings"
	"sync"
)

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|` +
			`(KEYS?|TOKENS?|AUTH|AUTHORIZATION|COOKIE|_PASS|_PWD|_PAT|_DSN|_JWT|_SESSION|_HEADERS)(_|\d*$)|` +
			// A proxy is out of reach, and would keep a command from its own loopback.
			`^(HTTPS?|ALL)_PROXY$`)
	})
	secretValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`://[^/@\s]*:[^/@\s]+@|PRIVATE KEY-|(?i:\b(bearer |authorization:|password=))|` +
			`^(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xai-|gsk_|hf_|AKIA|AIza|eyJ)[\w-]{12}`)
	})
	// verdicts saves matching the same environment for every command.
	verdicts sync.Map
)

// WithoutSecrets returns the NAME=value pairs that look like no credential, by name or by value.
func WithoutSecrets(environ []string) []string {
	kept := make([]string, 0, len(environ))
	for _, pair := range environ {
		verdict, known := verdicts.Load(pair)
		if !known {
			verdict = harmless(pair)
			verdicts.Store(pair, verdict)
		}
		if verdict != "" {
			kept = append(kept, verdict.(string))
		}
	}
	return kept
}

// harmless returns what may be kept of a pair.
func harmless(pair string) string {
	name, value, _ := strings.Cut(pair, "=")
	secret := secretValue().MatchString(value)
	// Git fails if one of its numbered settings is missing.
	forGit := strings.HasPrefix(name, "GIT_CONFIG_")
	switch {
	case forGit && secret:
		return name + "=glrs.withheld"
	case !forGit && (secret || secretName().MatchString(strings.ToUpper(name))):
		return ""
	}
	return pair
}
