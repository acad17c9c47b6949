package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const indexFile = "index.html"

// The system's table of types is not used: on Windows it may call a script text.
var contentTypes = map[string]string{
	".css":   "text/css; charset=utf-8",
	".html":  "text/html; charset=utf-8",
	".js":    "text/javascript; charset=utf-8",
	".svg":   "image/svg+xml",
	".woff2": "font/woff2",
}

// A site serves a bundle from memory, by URL path.
type site map[string]asset

type asset struct {
	contentType string
	digest      string
	plain       []byte
	gzipped     []byte // nil unless it is smaller
}

func loadSite(files fs.FS) (site, error) {
	if _, err := fs.Stat(files, indexFile); err != nil {
		return nil, err
	}
	s := site{}
	err := eachFile(files, func(name string, content []byte) {
		digest := sha256.Sum256(content)
		s["/"+strings.TrimSuffix(name, indexFile)] = asset{
			contentType: cmp.Or(contentTypes[path.Ext(name)], "application/octet-stream"),
			digest:      fmt.Sprintf("%x", digest[:12]),
			plain:       content,
			gzipped:     gzipIfSmaller(content),
		}
	})
	return s, err
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	file, ok := s[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	header.Set("Content-Type", file.contentType)
	header.Set("Content-Security-Policy", securityPolicy(r.Host))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	header.Add("Vary", "Accept-Encoding")

	body, tag := file.plain, file.digest
	if file.gzipped != nil && acceptsGzip(r) {
		body, tag = file.gzipped, file.digest+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", strconv.Quote(tag))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// policyHost matches the host names that a Content-Security-Policy can spell.
// IPv6 addresses are not among them; 'self' admits those on the page's own port.
var policyHost = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// securityPolicy admits the bundle's own files and connections back to host.
// WebTransport may be on another port than the page, as behind a proxy.
func securityPolicy(host string) string {
	connect := "'self'"
	if name := (&url.URL{Host: host}).Hostname(); policyHost.MatchString(name) {
		connect += fmt.Sprintf(" ws://%[1]s:* wss://%[1]s:* https://%[1]s:*", name)
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; " +
		"connect-src " + connect + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, quality, _ := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if coding == "gzip" {
			weight, err := strconv.ParseFloat(quality, 64)
			return err != nil || weight > 0
		}
	}
	return false
}

func gzipIfSmaller(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content) // a Buffer never fails
	_ = writer.Close()
	if packed.Len() >= len(content) {
		return nil
	}
	return packed.Bytes()
}

// eachFile visits all files in lexical order.
func eachFile(files fs.FS, visit func(name string, content []byte)) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err == nil {
			visit(name, content)
		}
		return err
	})
}
