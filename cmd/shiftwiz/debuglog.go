package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
)

func (a *app) logTo(file *os.File) {
	a.log = slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// offScreen gives the site anew if its debug log would draw over the wizard.
func (a *app) offScreen(s site) (site, error) {
	if !a.debug || !isTerminal(os.Stderr) {
		return s, nil
	}
	err := a.logAside()
	return a.site(s.Sandbox), err
}

func (a *app) logAside() error {
	if err := os.MkdirAll(a.home, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(a.home, "debug.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	a.logTo(file)
	a.closers = append(a.closers, file.Close)
	fmt.Fprintln(os.Stderr, "Logging to", file.Name())
	return nil
}
