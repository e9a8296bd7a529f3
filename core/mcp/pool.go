package mcp

import (
	"slices"
	"sync"
)

// A Pool has one conversation's connections, by name. They outlive the owner that
// asked for them, so that its successor, asking for the same, gets the one that is
// running. The zero Pool is empty, and safe from any goroutine.
type Pool[Owner comparable] struct {
	mu      sync.Mutex
	held    map[string]pooled[Owner]
	closed  bool
	closing sync.WaitGroup
}

type pooled[Owner comparable] struct {
	*Share
	owner Owner
}

// Connect returns the connection of a name. One with another config is replaced.
func (p *Pool[Owner]) Connect(owner Owner, name string, config Config) *Share {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held == nil {
		p.held = map[string]pooled[Owner]{}
	}
	share := p.held[name].Share
	if share == nil {
		share = Join(config, nil)
	} else if !share.Serves(config) {
		share = Join(config, p.release(name))
	}
	p.held[name] = pooled[Owner]{share, owner}
	if p.closed {
		p.release(name)
	}
	return share
}

// Release closes one connection.
func (p *Pool[Owner]) Release(share *Share) {
	p.releaseIf(func(held pooled[Owner]) bool { return held.Share == share })
}

// Keep closes the connections that none of the owners has asked for.
func (p *Pool[Owner]) Keep(owners []Owner) {
	p.releaseIf(func(held pooled[Owner]) bool { return !slices.Contains(owners, held.owner) })
}

// Close ends every connection, and waits for their processes.
func (p *Pool[Owner]) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Keep(nil)
	p.closing.Wait()
}

func (p *Pool[Owner]) releaseIf(unwanted func(pooled[Owner]) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, held := range p.held {
		if unwanted(held) {
			p.release(name)
		}
	}
}

// release is called under the lock.
func (p *Pool[Owner]) release(name string) (stopped chan struct{}) {
	stopped = p.held[name].Leave()
	delete(p.held, name)
	p.closing.Go(func() { <-stopped })
	return stopped
}
