package app

import (
	"slices"
	"testing"

	"github.com/flowhall/flowhall/internal/config"
)

func TestObjectsCannotCallTheFirewall(t *testing.T) {
	var a app
	a.Webhooks, a.Blocking.Webhook = []config.Webhook{{Name: "edge"}, {Name: "pager"}}, "edge"
	if names := a.webhookNames(); !slices.Equal(names, []string{"pager"}) {
		t.Errorf("objects may call %q", names)
	}
}
