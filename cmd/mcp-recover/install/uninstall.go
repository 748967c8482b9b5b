package install

import (
	"context"
)

// Uninstall plans the removal of the server, its hooks and its permissions.
func (t Target) Uninstall() (Plan, error) {
	plan := Plan{target: t, replan: func(context.Context) (Plan, error) { return t.Uninstall() }}
	servers, err := t.servers()
	if err != nil {
		return plan, err
	}
	if err := plan.disallow(servers); err != nil {
		return plan, err
	}
	if t.HasHooks() {
		if err := plan.edit(t.resolve(t.settings.Hooks.File), "remove the hooks", t.removeHooks); err != nil {
			return plan, err
		}
	}
	for _, s := range servers {
		if plan.runClient(t.settings.Servers.Remove, s.name) {
			continue
		}
		if err := plan.edit(s.file, "remove the server", func(config []byte) ([]byte, error) { return t.dialect().remove(config, s.name) }); err != nil {
			return plan, err
		}
	}
	if t.pluginEnabled() {
		plan.note("The plugin still provides the server. To remove it, run: " + t.program + " plugin uninstall " + name)
	}
	return plan, nil
}
