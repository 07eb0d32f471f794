// Package page holds the preview page, which is served as it is written, and works out what it shows.
package page

import (
	"embed"
	"path"
)

// Index names the page itself.
const Index = "index.html"

//go:embed assets
var assets embed.FS

// The system's own table is not asked: it differs between hosts, and is read from files.
var mediaTypes = map[string]string{
	".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml",
}

// File returns the page or one of its parts, and false for any other name.
func File(name string) (content []byte, mediaType string, found bool) {
	content, err := assets.ReadFile("assets/" + name)
	return content, mediaTypes[path.Ext(name)], err == nil
}
