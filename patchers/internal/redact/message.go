package redact

import (
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
)

var (
	// userInfo runs to the last @, since people leave one unescaped in a password.
	// A proxy's address may have no scheme.
	userInfo = regexp.MustCompile(`[^\s"'=:/@]+:\S+@\S*`)
	digest   = regexp.MustCompile(`^sha\d+:[0-9a-f]`)
	// assignment is an argument, a variable in a script, or a part of a query.
	assignment = regexp.MustCompile(`[\w.-]+=("[^"\n]*"|'[^'\n]*'|\S)+`)
	// authorization is an HTTP header's value.
	authorization = regexp.MustCompile(`\b(Basic|Bearer) +[\w+/=.~-]+`)
)

// Message hides the credentials in plain text: a URL's user and password, and the likes of token=VALUE.
func Message(text string) string {
	if strings.Contains(text, "@") {
		text = userInfo.ReplaceAllStringFunc(text, withoutUserInfo)
	}
	if strings.Contains(text, "Bearer ") || strings.Contains(text, "Basic ") && mentionsSecret(text) {
		text = authorization.ReplaceAllString(text, "$1 "+values.Redacted)
	}
	if strings.Contains(text, "=") && mentionsSecret(text) {
		text = assignment.ReplaceAllStringFunc(text, withoutCredential)
	}
	return text
}

func withoutUserInfo(address string) string {
	at := strings.LastIndexByte(address, '@')
	if digest.MatchString(address[at+1:]) {
		at = strings.LastIndexByte(address[:at], '@')
	}
	if at < 0 {
		return address
	}
	scheme := ""
	if end := strings.Index(address[:at], "://"); end >= 0 && !strings.Contains(address[:end], ":") {
		scheme = address[:end+len("://")]
	}
	return scheme + values.Redacted + address[at:]
}

func withoutCredential(word string) string {
	for rest := word; ; {
		name, value, assigns := strings.Cut(rest, "=")
		if !assigns {
			return word
		}
		if isCredential(name) {
			return strings.TrimSuffix(word, value) + values.Redacted
		}
		rest = value
	}
}

// Suspect says whether a piece of text may have a credential in it.
func Suspect(text string) bool {
	return mentionsSecret(text) || Message(text) != text
}
