package mcp

import (
	"slices"
	"sync"
)

// A Share is one user's part in a connection, which lasts until all have left.
type Share struct{ *Server }

var joined struct {
	sync.Mutex
	shares []*Share
}

// Join is [Connect], unless the process has a connection with this very config already.
func Join(config Config, after chan struct{}) *Share {
	joined.Lock()
	defer joined.Unlock()
	share := &Share{}
	if i := slices.IndexFunc(joined.shares, func(other *Share) bool { return other.Serves(config) }); i < 0 {
		share.Server = Connect(config, after)
	} else if share.Server = joined.shares[i].Server; share.State().Status == Failed {
		share.Reconnect()
	}
	joined.shares = append(joined.shares, share)
	return share
}

// Watch has onChange called after each change of state, in place of any earlier
// function. It must neither wait nor use the server.
func (s *Share) Watch(onChange func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shares[s] = onChange
}

// Leave gives up the share. The channel is closed once nothing is left that was for it alone.
func (s *Share) Leave() (stopped chan struct{}) {
	joined.Lock()
	defer joined.Unlock()
	s.mu.Lock()
	delete(s.shares, s)
	s.mu.Unlock()
	joined.shares = slices.DeleteFunc(joined.shares, func(other *Share) bool { return other == s })
	if !slices.ContainsFunc(joined.shares, func(other *Share) bool { return other.Server == s.Server }) {
		return s.Close()
	}
	stopped = make(chan struct{})
	close(stopped)
	return stopped
}
