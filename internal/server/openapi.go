package server

import (
	_ "embed" // the API's description
	"net/http"
)

//go:embed openapi.yaml
var openAPI []byte

func describeAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = w.Write(openAPI) // fails only if the client has gone
}
