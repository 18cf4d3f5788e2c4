# Installing, and the source tarball. The program finds its worker and headers from where it lies, so of the
# folders only LIBDIR may move.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
TARBALL := $(BUILD)/lockstep-$(VERSION).tar.gz

.PHONY: install uninstall dist
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)

# sudo drops the PATH and variables that the build was made with, so there it is installed as it stands.
install: $(if $(and $(SUDO_USER),$(wildcard $(BUILD)/lockstep-worker),$(filter 0,$(shell id -u))),,all)
install uninstall:
	@mk/install.sh $@ $(BUILD) $(VERSION)

dist:
	@mkdir -p $(BUILD)
	@if [ -e .git ]; then git ls-files -z; else find . -path ./build -prune -o -path './build-*' -prune -o -type f -printf '%P\0'; fi | \
	    LC_ALL=C sort -z | tar --null -T - --owner=0 --group=0 --numeric-owner --transform 's,^,lockstep-$(VERSION)/,S' -czf $(TARBALL).new
	@mv $(TARBALL).new $(TARBALL); echo $(TARBALL)
