// Package served is what the surfaces that speak a protocol have in common: a
// process with many conversations, each with a host of its own.
//
// A surface makes a [Conversation] with a [Setup], starts it, gives it work with
// Do, and turns what it takes from the [Feed] into its protocol.
package served

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"glrs/core/files"
	"glrs/core/model"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// A Setup is what the command line says of every conversation.
type Setup struct {
	extapi.Options
	// Flags returns the flags for extensions, once a host has loaded them.
	Flags func(*extapi.Host) ([]extapi.Flag, error)
}

// A Conversation is a host, and the events that its client has yet to get.
type Conversation struct {
	*extapi.Host
	Feed *Feed

	setup Setup
}

// New reads the config and opens the session. It runs no extension.
func (s Setup) New() (*Conversation, error) {
	s.Mode = extapi.Interactive
	h, err := extapi.New(s.Options)
	if err != nil {
		return nil, err
	}
	c := &Conversation{Host: h, Feed: newFeed(), setup: s}
	h.Agent.Subscribe(c.Feed.Push)
	return c, nil
}

// ErrLater is what Ask returns while the client cannot be asked yet.
var ErrLater = errors.New("the user cannot be asked yet")

// Begin loads the extensions and starts the session. It reports whether the
// surface put off the question of trust, which a reload asks again.
func (c *Conversation) Begin(ctx context.Context, surface ui.Asker) (putOff bool, err error) {
	err = c.Load(ctx, surface)
	if putOff = errors.Is(err, ErrLater); err != nil && !putOff {
		return false, err
	}
	flags, err := c.setup.Flags(c.Host)
	if err != nil {
		return false, err
	}
	return putOff, c.Start(ctx, flags)
}

// Do runs submit, and waits for the turns that come of it. The end of ctx stops them.
func (c *Conversation) Do(ctx context.Context, submit func() error) error {
	err := submit()
	stopped := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		defer close(stopped)
		c.Stop()
	})
	if c.Agent.Wait(); !keep() {
		<-stopped
	}
	return err
}

// Stop interrupts the turn and waits for it. No client could see or release
// the messages that wait, so they are dropped.
func (c *Conversation) Stop() {
	c.Agent.Interrupt()
	c.Agent.Wait()
	for more := true; more; {
		_, more = c.Agent.TakeBack()
	}
}

// Image reads a picture in base64, and refuses one that a provider would.
func Image(encoded string) (model.Image, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return model.Image{}, fmt.Errorf("the image is not in base64: %w", err)
	}
	image, err := files.ReadImage(bytes.NewReader(data))
	if err != nil {
		return model.Image{}, err
	}
	return *image, nil
}
