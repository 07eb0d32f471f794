package cel

import "testing"

func TestLiteralKeepsTextAsText(t *testing.T) {
	got := Literal(map[string]any{`a"`: "\\\" + object.spec\n", "list": []string{`"]`}, "n": int64(-3)})
	want := `{"a\"": dyn("\\\" + object.spec\n"), "list": dyn(["\"]"]), "n": dyn(-3)}`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
