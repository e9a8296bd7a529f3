//go:build linux

package confine

// HoldLandlockTo has the box work as on a kernel with that version at most.
func (b *Box) HoldLandlockTo(version int) {
	b.keeper.close()
	b.setup.Landlock = min(b.setup.Landlock, version)
}

// LandlockVersion returns the version in use.
func (b *Box) LandlockVersion() int { return b.setup.Landlock }
