package model

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// The clouds serve Claude through Messages, beside their other models. All are
// reached with a key or a bearer token, since their makers' SDKs, which
// sign requests and search for credentials, would slow the start of every run.

func routeAzure(row *providerRow, modelID string) {
	if strings.Contains(modelID, "claude") {
		row.api, row.protocol = "https://${AZURE_RESOURCE_NAME}.services.ai.azure.com/anthropic/v1", Messages
	}
}

func routeBedrock(row *providerRow, modelID string) {
	host := "https://bedrock-runtime." + cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1") + ".amazonaws.com"
	row.api = host + "/openai/v1"
	if strings.Contains(modelID, "claude") {
		row.api, row.protocol = host+"/anthropic/v1", Messages
	}
}

func routeVertex(row *providerRow, modelID string) {
	project := cmp.Or(os.Getenv("GOOGLE_CLOUD_PROJECT"), os.Getenv("GOOGLE_VERTEX_PROJECT"), "${GOOGLE_CLOUD_PROJECT}")
	location := cmp.Or(os.Getenv("GOOGLE_CLOUD_LOCATION"), os.Getenv("GOOGLE_VERTEX_LOCATION"), "global")
	host := location + "-aiplatform"
	switch location {
	case "global":
		host = "aiplatform"
	case "us", "eu":
		host = "aiplatform." + location + ".rep"
	}
	row.api = fmt.Sprintf("https://%s.googleapis.com/v1/projects/%s/locations/%s", host, project, location)
	if strings.Contains(modelID, "claude") {
		row.protocol = Messages
	}
}

// A commandToken is a bearer token that a program prints, kept until it is refused.
type commandToken struct {
	mu    sync.Mutex
	token string
}

// headers returns a function for [signed] that runs command when it needs a token.
func (t *commandToken) headers(command []string) headerSource {
	return func(ctx context.Context, refused bool) (map[string]string, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.token == "" || refused {
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			var said bytes.Buffer
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.Stderr, cmd.WaitDelay = &said, time.Second
			out, err := cmd.Output()
			if err != nil {
				reason, _ := readFailure(said.String())
				return nil, fmt.Errorf("`%s` gave no token (%w): %s", strings.Join(command, " "), err, reason)
			}
			t.token = string(bytes.TrimSpace(out))
		}
		return map[string]string{"Authorization": "Bearer " + t.token}, nil
	}
}
