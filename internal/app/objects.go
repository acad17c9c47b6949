package app

// webhookNames returns those that a map's objects may call.
func (a *app) webhookNames() (names []string) {
	for _, hook := range a.Webhooks {
		names = append(names, hook.Name)
	}
	return names
}
