//go:build linux

package main

import (
	"embed"
	"runtime"
	"strings"

	"glrs/core/model/scripted"
)

// homes holds each agent's config as it lies in the home folder, and its sample
// extension. In them, $URL is the model server, $REPO the project and $N a number.
//
//go:embed all:testdata
var homes embed.FS

// An agent is a program under test.
type agent struct {
	name string
	// npm or conda is the package that installs it, with the version.
	npm, conda string
	// program is the path of the executable within the installation.
	program string
	env     []string
	// headless and terminal are its arguments for one turn and for the TUI.
	headless, terminal []string
	// unguarded are further arguments that turn approvals off.
	unguarded []string
	// extensions is the folder under home from which it loads TypeScript, if it does.
	extensions string
	shell      func(command string) scripted.Call
}

func glrsAgent() agent {
	return agent{
		name: "glrs", program: "glrs",
		env:        []string{"GLRS_OFFLINE=1"},
		headless:   []string{"-p", "go"},
		unguarded:  []string{"--approvals", "bypass"},
		extensions: ".config/glrs/extensions",
		shell:      bash,
	}
}

func peerAgents() []agent {
	cpu, triple := "x64", "x86_64-unknown-linux-musl"
	if runtime.GOARCH == "arm64" {
		cpu, triple = "arm64", "aarch64-unknown-linux-musl"
	}
	return []agent{{
		name: "pi", npm: "@earendil-works/pi-coding-agent@1.11.0", program: "node_modules/.bin/pi",
		env:        strings.Fields("PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1"),
		headless:   []string{"-p", "go"},
		extensions: ".pi/agent/extensions",
		shell:      bash,
	}, {
		name: "codex", npm: "@openai/codex@0.177.4",
		program:  "node_modules/@openai/codex-linux-" + cpu + "/vendor/" + triple + "/bin/codex",
		headless: []string{"exec", "go"}, terminal: []string{"--no-daemon"},
		shell: func(command string) scripted.Call {
			return scripted.Call{Name: "exec_command", Input: map[string]string{"cmd": command}}
		},
	}, {
		name: "crush", conda: "crush=0.46.1", program: "bin/crush",
		headless: []string{"run", "-q", "go"}, terminal: []string{"-y"},
		shell: func(command string) scripted.Call {
			return scripted.Call{Name: "bash", Input: map[string]string{"command": command, "description": "echo"}}
		},
	}, {
		name: "opencode", npm: "opencode-ai@1.19.5", program: "node_modules/opencode-linux-" + cpu + "/bin/opencode",
		env: strings.Fields(`OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1
			OPENCODE_DISABLE_LSP_DOWNLOAD=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_AUTOCOMPACT=1`),
		headless: []string{"run", "go"},
		shell:    bash,
	}}
}

func read(path string, offset int) scripted.Call {
	return scripted.Call{Name: "read", Input: object{"path": path, "offset": offset}}
}

// calling is a reply that makes one call, some times over.
func calling(call scripted.Call, times int) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{call}, Repeat: times}
}

func bash(command string) scripted.Call {
	return scripted.Call{Name: "bash", Input: map[string]string{"command": command}}
}
