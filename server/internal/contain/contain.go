// Package contain keeps a fault over one object from ending the process. Every
// replica reads the same objects, so it would end each in turn, and with them
// the webhook that the object's fix must pass.
package contain

import (
	"errors"
	"log/slog"
	"runtime/debug"
)

// Panic runs work, and turns a panic into an error. It logs the stack and never
// the panic's value, which may quote a Secret.
func Panic(log *slog.Logger, work func() error) (err error) {
	defer func() {
		if recover() != nil {
			log.Error("recovered from a panic", "stack", string(debug.Stack()))
			err = errors.New("a fault in Farrier, which its log describes")
		}
	}()
	return work()
}
