package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// reachSecrets points the config at systemd's copies of the password and key
// files beside SystemConfig, if only root may read them. The config names the files
// themselves, so "sudo hostcast check" works with it too.
//
// A credential never changes while the service runs. So it is reached through a
// link in the runtime directory, which hostcast-secrets.service replaces when
// the file is renewed.
func (c *Config) reachSecrets() {
	credentials, renewed := os.Getenv("CREDENTIALS_DIRECTORY"), os.Getenv("RUNTIME_DIRECTORY")
	if credentials == "" || renewed == "" {
		return
	}
	for name, path := range map[string]*string{"password": &c.MQTT.PasswordFile, "client.key": &c.MQTT.KeyFile} {
		if filepath.Clean(*path) != filepath.Join(filepath.Dir(SystemConfig), name) {
			continue
		}
		if _, err := os.ReadFile(*path); !errors.Is(err, fs.ErrPermission) {
			continue
		}
		*path = filepath.Join(renewed, name)
		_ = os.Symlink(filepath.Join(credentials, name), *path) // if it fails, reading the file says so
	}
}
