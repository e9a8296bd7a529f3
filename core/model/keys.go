package model

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"glrs/core/files"
)

// savedSource follows "the key in" in a message.
const savedSource = "glrs's saved keys, which `glrs init` replaces"

// Keys is the folder of the keys that the user has saved, a file for each provider.
type Keys string

func (k Keys) file(provider string) string {
	return filepath.Join(string(k), url.QueryEscape(findProvider(provider).id)+".key")
}

func (k Keys) get(provider string) string {
	if k == "" {
		return ""
	}
	key, _ := os.ReadFile(k.file(provider)) // one that cannot be read is reported as missing
	return strings.TrimSpace(string(key))
}

// Save keeps a provider's key where only the user can read it. With "" it forgets the key.
func (k Keys) Save(provider, key string) error {
	if key != "" {
		return files.Write(k.file(provider), []byte(key), 0o600)
	}
	if err := os.Remove(k.file(provider)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// otherKeys are a provider's keys from beyond the config and the environment.
type otherKeys struct{ trial, saved string }

func (c *Client) withKeys(provider string, config ProviderConfig) ProviderConfig {
	config.keys = otherKeys{c.trialKey, c.keys.get(provider)}
	return config
}

func (c *Client) trying(key string) *Client {
	trying := *c
	trying.trialKey = key
	return &trying
}

// choose returns the key to use and where it is from, given what the config or the environment has.
func (k otherKeys) choose(key, source string) (string, string) {
	switch {
	case k.trial != "":
		return k.trial, "your provider's account"
	case key == "" && k.saved != "":
		return k.saved, savedSource
	}
	return key, source
}
