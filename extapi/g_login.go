package extapi

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"glrs/core/files"
)

// secretMembers keep an extension's secrets outside the project, a file for
// each, so that two runs never lose one another's writes.
func secretMembers() group {
	return group{
		"get": method(func(c call) any {
			secret, err := os.ReadFile(c.secretFile())
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			c.check(err)
			return string(secret)
		}),
		"set": method(func(c call) any {
			c.check(files.Write(c.secretFile(), []byte(c.arg(1, "value").Str()), 0o600))
			return nil
		}),
		"delete": method(func(c call) any {
			if err := os.Remove(c.secretFile()); !errors.Is(err, fs.ErrNotExist) {
				c.check(err)
			}
			return nil
		}),
	}
}

func (c call) secretFile() string {
	name := c.arg(0, "name")
	mustBeName(name)
	return c.secretNamed(name.Str())
}

func (c call) secretNamed(name string) string {
	return filepath.Join(c.host.Places.Data, "secrets", c.Name, name)
}

// loginWait is how long a callback stays open.
const loginWait = 10 * time.Minute

// oauthCallback listens on the loopback for one redirect that carries its state.
func oauthCallback(c call) any {
	options, port := c.arg(0, "options"), uint16(0)
	options.Field("port").DecodeIfGiven(&port)
	path := "/" + strings.TrimPrefix(options.Field("path").StrOr("callback"), "/")
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	c.check(err)

	state, received := rand.Text(), make(chan map[string]string, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: redirectTarget(path, state, received)}
	go server.Serve(listener) //nolint:errcheck // it ends only when it is closed

	ctx, cancel := c.rt.ContextOf(options.Field("signal").Value)
	expiry := time.AfterFunc(loginWait, cancel)
	context.AfterFunc(ctx, func() {
		expiry.Stop()
		_ = server.Close()
	})
	return group{
		"url":   property(func(*extension) any { return "http://" + listener.Addr().String() + path }),
		"state": property(func(*extension) any { return state }),
		"wait": method(func(c call) any {
			return c.rt.Async(func(context.Context) (any, error) {
				defer cancel()
				defer c.host.unasked.Pause()()
				select {
				case params := <-received:
					return params, nil
				case <-ctx.Done():
					return nil, errors.New("the login was not completed")
				}
			})
		}),
	}.bind(c.extension, c.member+"()")
}

// redirectTarget hands over the parameters once the browser has its page.
func redirectTarget(path, state string, received chan<- map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if r.URL.Path != path || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that glrs is waiting for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this tab and go back to glrs.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		params := map[string]string{}
		for name := range query {
			params[name] = query.Get(name)
		}
		select {
		case received <- params:
		default:
		}
	}
}
