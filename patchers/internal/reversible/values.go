package reversible

import (
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// EditValues is Edit for a file of values.
func EditValues(file *yamldoc.Values, want values.Tree) ([]byte, error) {
	edited, err := file.Edit(want)
	if err != nil {
		return nil, err
	}
	spellings := file.Spellings(want)
	if len(spellings) == 0 {
		return edited, nil
	}
	after, err := yamldoc.ParseValues(edited)
	if err != nil {
		return nil, err
	}
	return insertNotes(edited, file.Bytes(), map[int][]yamldoc.Spelling{after.Line(nil): spellings}), nil
}

// UndoValues is Undo for a file of values.
func UndoValues(file *yamldoc.Values, original values.Tree) ([]byte, error) {
	edited, err := file.Edit(original)
	if err != nil || !hasNotes(edited) {
		return edited, err
	}
	bare, spellings := takeNotes(edited, func(int) (int, bool) { return 0, true })
	after, err := yamldoc.ParseValues(bare)
	if err != nil {
		return nil, err
	}
	return after.Respell(spellings[0]), nil
}

// RedoValues is Redo for a file of values.
func RedoValues(file *yamldoc.Values, original, want values.Tree) ([]byte, error) {
	undone, err := UndoValues(file, original)
	if err == nil {
		file, err = yamldoc.ParseValues(undone)
	}
	if err != nil {
		return nil, err
	}
	return EditValues(file, rebased(file.Tree, want).(values.Tree))
}
