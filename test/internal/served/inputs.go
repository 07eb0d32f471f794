package served

import (
	"fmt"
	"io"
	"strings"
)

// AliasBomb is a few hundred bytes that would expand to a billion nodes.
func AliasBomb() io.Reader {
	text := "a0: &a0 lol\n"
	for i := 1; i <= 9; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return strings.NewReader(text)
}

// Nested is a JSON document of 10,000 levels.
func Nested() io.Reader {
	return strings.NewReader(strings.Repeat(`{"a":`, 10_000) + "1" + strings.Repeat("}", 10_000))
}

// Huge is 100 MiB of comments. Its length is not known, so a client sends it in chunks.
func Huge() io.Reader {
	return io.LimitReader(comments{}, HugeSize)
}

// HugeSize is the length of Huge.
const HugeSize = 100 << 20

type comments struct{}

func (comments) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '#'
	}
	return len(p), nil
}
