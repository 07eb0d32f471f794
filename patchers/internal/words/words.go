// Package words looks for many words in one pass over a text.
package words

import "math/bits"

// Set is a fixed list of words. It is safe for concurrent use.
type Set struct {
	words []string
	// having has, for each of the first three places and each byte, a bit for each word with that byte there.
	having [3][256]uint64
}

// Of takes at most 64 words, of at least three bytes each.
func Of(words ...string) *Set {
	if len(words) > 64 {
		panic("words: more than 64 in a set")
	}
	s := &Set{words: words}
	for i, word := range words {
		for place := range s.having {
			s.having[place][word[place]] |= 1 << i
		}
	}
	return s
}

// In says whether the text has any of the words.
func In[Text string | []byte](text Text, s *Set) bool {
	for i := 0; i+2 < len(text); i++ {
		candidates := s.having[0][text[i]] & s.having[1][text[i+1]] & s.having[2][text[i+2]]
		for ; candidates != 0; candidates &= candidates - 1 {
			word := s.words[bits.TrailingZeros64(candidates)]
			if end := i + len(word); end <= len(text) && string(text[i:end]) == word {
				return true
			}
		}
	}
	return false
}
