package app

// webhookNames returns those that a map's objects may call. The firewall's is not one:
// what is signed with its secret has passed the checks of a block.
func (a *app) webhookNames() (names []string) {
	for _, hook := range a.Webhooks {
		if hook.Name != a.Blocking.Webhook {
			names = append(names, hook.Name)
		}
	}
	return names
}
