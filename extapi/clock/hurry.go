package clock

import (
	"context"
	"sync"
	"time"
)

// lastWords is how long a handler may take once the process has been told to end.
const lastWords = 2 * time.Second

var hurried = sync.OnceValues(func() (context.Context, context.CancelFunc) {
	return context.WithCancel(context.Background())
})

// Hurry tells every host that the process must end soon, so that no handler holds it up for long.
func Hurry() {
	_, begin := hurried()
	begin()
}

// UnlessHurried returns a context that ends once it has lasted for lastWords in a hurry.
func UnlessHurried(parent context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	hurry, _ := hurried()
	stop := context.AfterFunc(hurry, func() { time.AfterFunc(lastWords, func() { cancel(TimedOut{lastWords}) }) })
	return ctx, func() { stop(); cancel(nil) }
}
