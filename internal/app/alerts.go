package app

import (
	"github.com/flowhall/flowhall/hierarchy/detect"
	"github.com/flowhall/flowhall/internal/config"
)

// detectorSettings returns the settings that shape alerts, and so are logged.
func detectorSettings(s config.Settings) detect.Settings {
	settings := detect.Settings{Allow: s.Detectors.Allow, Unused: s.Detectors.Unused, Uplink: uint64(s.Uplink)}
	for _, kind := range s.Detectors.Off {
		settings.Off = append(settings.Off, detect.Kind(kind))
	}
	return settings
}
