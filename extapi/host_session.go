package extapi

import (
	"errors"
	"fmt"
	"path/filepath"

	"glrs/core/config"
	"glrs/core/session"
)

// Sessions returns the store of this user's sessions.
func (h *Host) Sessions() session.Store { return Sessions(h.Places) }

// Sessions is [Host.Sessions] where there is no host.
func Sessions(places config.Places) session.Store {
	return session.Store{Dir: filepath.Join(places.Data, "sessions")}
}

func promptsIn(places config.Places) string { return filepath.Join(places.Data, "prompts") }

func (h *Host) openLog() (log *session.Log, err error) {
	id := h.options.Resume
	switch {
	case h.options.NoSession || h.options.Mode == CLI:
		return session.New(h.Places.Root), nil
	case h.options.Named != "":
		return h.Sessions().OpenOrCreate(h.options.Named, h.Places.Root)
	case h.options.Continue:
		id, err = h.Sessions().Latest(h.Places.Root)
	case id == "":
		return h.Sessions().Create(h.Places.Root), nil
	}
	if err == nil {
		log, err = h.Sessions().Open(id)
	}
	if errors.Is(err, session.ErrNotFound) {
		err = &UsageError{err}
	}
	return log, err
}

// reviewLog tells the user what is unusual about a session that was opened.
func (h *Host) reviewLog(log *session.Log) {
	h.warnOfDamage(log.Path(), log)
	if log.Root != "" && log.Root != h.Places.Root {
		h.warn(fmt.Errorf("this session began in %s, and goes on in %s", log.Root, h.Places.Root))
	}
}

func (h *Host) warnOfDamage(name string, log *session.Log) {
	if len(log.Damaged) > 0 {
		h.warn(fmt.Errorf("%s:%d: skipped %d damaged line(s); the rest of the session is intact", name, log.Damaged[0], len(log.Damaged)))
	}
}
