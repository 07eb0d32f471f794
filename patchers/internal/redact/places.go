package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/words"
)

// place says what may be shown of a value.
type place int

const (
	open place = iota
	secret
	// configData is a ConfigMap's data. A targetPath in another file can make
	// any entry a password, so only values files and feature flags are open.
	configData
)

// siblings finds the text at a path in the map that holds an entry.
type siblings func(path ...string) string

// credentialWords end the names of credentials, in lower case and without punctuation.
var credentialWords = []string{
	"password", "passwd", "pwd", "passphrase", "token", "secret", "credentials", "authorization",
	"secretkey", "accesskey", "apikey", "privatekey", "clientkey", "encryptionkey", "dockerconfigjson",
}

var (
	featureFlags = regexp.MustCompile(`^["']?([\w -]+\\?,)*[\w -]+=(true|false)\b[\w\s=,\\"'-]*$`)
	valuesFile   = regexp.MustCompile(`(?i)\.(ya?ml|json)$|values`)
	// firstKey tells a values file from a password that is kept under such a name.
	firstKey = regexp.MustCompile(`(?m)^\s*[\w"'./-]+:(\s|$)|^\s*\{\s*["}]`)
	// pass is that word alone, and not the end of bypass.
	pass = regexp.MustCompile(`(^|[_.-])(?i:pass)$|[a-z]Pass$`)
	// blindPath leads a JSON patch into an object's data, or to a variable that it does not name.
	blindPath = regexp.MustCompile(`^/(data|binaryData)(/|$)|(?i:env)/\d+/value$`)
	// blindKey is one for Helm's --set that leads to a variable which it does not name, or into an object's data.
	blindKey = regexp.MustCompile(`(?i:env)\[\d+\]\.value$|\.(data|stringData|binaryData)\.`)
)

// enter is the place of a map's entry. The text is that of the entry, if it is a scalar.
func (p place) enter(key, text string, sibling siblings) place {
	switch {
	case p == secret || isSecret(key, sibling):
		return secret
	case p == configData && !isValuesFile(key, text) && !featureFlags.MatchString(text):
		return secret
	case key == "data" && sibling("kind") == "ConfigMap":
		return configData
	}
	return open
}

// after is the place of a list's item, given the text of the one before it.
func (p place) after(previous string) place {
	if strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ") && isCredential(previous) {
		return secret
	}
	return p
}

func isValuesFile(key, text string) bool {
	return valuesFile.MatchString(key) && firstKey.MatchString(text)
}

func isSecret(key string, sibling siblings) bool {
	switch key {
	case "data":
		// A patch that has a target may give any kind, or none.
		kind := sibling("kind")
		return kind != "ConfigMap" && kind+sibling("apiVersion")+sibling("metadata", "name") != ""
	case "patch":
		return selectsSecrets(sibling("target", "kind"))
	case "value":
		name, path := sibling("name"), sibling("path")
		return isCredential(name) || isBlindKey(name) || name == values.Redacted ||
			path != "" && (blindPath.MatchString(path) || slices.ContainsFunc(strings.Split(path, "/"), isAlwaysSecret))
	}
	return isAlwaysSecret(key)
}

// secretKeys also cover the literals of kustomize's generators, Flux's variables, Sylva's secrets and a packed chart.
var secretKeys = []string{
	"stringData", "binaryData", "literals", "substitute",
	"helm_secret_values", "kustomization_substitute_secrets", "chartContent",
}

func isAlwaysSecret(key string) bool {
	return slices.Contains(secretKeys, key) || isCredential(key) || isBlindKey(key)
}

func isBlindKey(key string) bool {
	return strings.Contains(key, ".") && blindKey.MatchString(key) // few keys have the dot that it needs
}

// selectsSecrets takes the kind of a patch's target, which is a regular expression.
func selectsSecrets(kind string) bool {
	return strings.Contains(kind, "Secret")
}

// unpunctuated is the text as credentialWords are spelled.
func unpunctuated(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func isCredential(name string) bool {
	plain := unpunctuated(name)
	if !words.In(plain, secretWords) { // most have none, and this tells in one pass
		return false
	}
	endsName := func(word string) bool { return strings.HasSuffix(plain, word) }
	return strings.Contains(plain, "password") || slices.ContainsFunc(credentialWords, endsName) ||
		endsName("pass") && pass.MatchString(name)
}

// placeWords are the other words by which a place is secret, spelled as credentialWords are.
var placeWords = []string{"pass", "data", "env/", "env[", "literals", "substitute", "private key"}

var secretWords = words.Of(slices.Concat(credentialWords, placeWords)...)

// mentionsSecret says whether a text has a word by which one of its places could be secret.
func mentionsSecret(text string) bool {
	text = strings.ReplaceAll(unpunctuated(text), "metadata", "")
	return words.In(text, secretWords)
}
