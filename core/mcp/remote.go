package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"glrs/core/files"
)

var errLogin = errors.New("it needs a login")

// A remote gives the requests to a server their headers and their token.
type remote struct {
	config Config

	mu sync.Mutex // held while a token is renewed, since a refresh token may work only once
	// challenge is the header of the latest refusal, which says where to log in.
	challenge http.Header
}

// A grant is a login as it is stored.
type grant struct {
	Client *oauth2.Config `json:"client"`
	Token  *oauth2.Token  `json:"token"`
}

func (r *remote) RoundTrip(req *http.Request) (*http.Response, error) {
	// A redirect or an SSE endpoint must not lead credentials, or a tool's input, elsewhere.
	if home, err := url.Parse(r.config.URL); err != nil || !strings.EqualFold(home.Host, req.URL.Host) || home.Scheme == "https" && req.URL.Scheme != "https" {
		return nil, fmt.Errorf("it points to %s://%s: if that is right, put it in its url", req.URL.Scheme, req.URL.Host)
	}
	req = req.Clone(req.Context())
	for name, value := range r.config.Headers {
		req.Header.Set(name, value)
	}
	if req.Header.Get("Authorization") == "" {
		return r.withLogin(req, "")
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized {
		resp.Body.Close()
		return nil, errors.New("it refused the Authorization header (401): check the key")
	}
	return resp, err
}

// withLogin sends a request with the stored token and, if that is refused, with a renewed one.
func (r *remote) withLogin(req *http.Request, refused string) (*http.Response, error) {
	token, err := r.token(req.Context(), refused)
	if err != nil {
		return nil, err
	}
	if req.Header.Del("Authorization"); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	lacksScope := resp.StatusCode == http.StatusForbidden && strings.Contains(resp.Header.Get("WWW-Authenticate"), "insufficient_scope")
	if resp.StatusCode != http.StatusUnauthorized && !lacksScope {
		return resp, nil
	}
	resp.Body.Close()
	r.mu.Lock()
	r.challenge = resp.Header
	r.mu.Unlock()
	if token == "" || refused != "" || lacksScope {
		return nil, errLogin
	}
	again := req.Clone(req.Context())
	if req.GetBody != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return r.withLogin(again, token)
}

// token returns an access token other than the refused one, or "" if that takes a
// login. It reads the file each time, as another run may have renewed it.
func (r *remote) token(ctx context.Context, refused string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stored, err := os.ReadFile(r.config.TokenFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var g grant
	if json.Unmarshal(stored, &g) != nil || g.Client == nil || g.Token == nil {
		return "", nil //nolint:nilerr // a new login replaces a damaged one
	}
	if g.Token.Valid() && g.Token.AccessToken != refused {
		return g.Token.AccessToken, nil
	}
	if g.Token.RefreshToken == "" {
		return "", nil
	}
	// An interrupt must not lose the new refresh token once the old one is spent.
	ctx, cancel := patience(context.WithoutCancel(ctx))
	defer cancel()
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, direct)
	g.Token, err = g.Client.TokenSource(ctx, &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
	if denied, ok := errors.AsType[*oauth2.RetrieveError](err); ok && denied.Response.StatusCode < 500 {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("renewing its login: %w", err)
	}
	return g.Token.AccessToken, r.store(g)
}

func (r *remote) store(g grant) error {
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return files.Write(r.config.TokenFile, data, 0o600)
}

// A Login says how to take the user through OAuth.
type Login struct {
	// ClientID is for servers that do not register clients on demand.
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret"`
	Scopes       []string `json:"scopes"`
	// Redirect is where the browser is sent back to.
	Redirect string `json:"redirect"`
	// Visit takes the user to a page and returns the parameters of the redirect.
	// It gives the page a `state` of its own, and checks it.
	Visit func(ctx context.Context, page string) (map[string]string, error) `json:"-"`
}

// Login gets a token, stores it and connects again.
func (s *Server) Login(ctx context.Context, login Login) error {
	if s.remote == nil {
		return errors.New("only a server with a url has a login")
	}
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: login.Redirect, AuthorizationCodeFetcher: login.fetchCode,
		RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		Client: &http.Client{Timeout: answerTimeout},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "glrs", RedirectURIs: []string{login.Redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), s.remote.store(grant{client, token})
		},
	}
	if login.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: login.ClientID}
		if login.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: login.ClientSecret}
		}
	}
	if len(login.Scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return login.Scopes }
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.config.URL, nil)
	if err != nil {
		return s.explain(err)
	}
	s.remote.mu.Lock()
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: s.remote.challenge, Body: http.NoBody}
	s.remote.mu.Unlock()
	if err := handler.Authorize(ctx, req, refusal); err != nil {
		return err
	}
	s.Reconnect()
	return nil
}

func (l Login) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(args.URL)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return nil, errors.New("its login page is not a web address")
	}
	params, err := l.Visit(ctx, args.URL)
	if err != nil {
		return nil, err
	}
	if params["code"] == "" {
		return nil, fmt.Errorf("the login was refused: %s", strings.TrimSpace(params["error"]+" "+params["error_description"]))
	}
	return &auth.AuthorizationResult{Code: params["code"], Iss: params["iss"], State: page.Query().Get("state")}, nil
}

// Logout forgets the token and connects again.
func (s *Server) Logout() error {
	if err := os.Remove(s.config.TokenFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.Reconnect()
	return nil
}
