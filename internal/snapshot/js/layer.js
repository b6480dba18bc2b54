// @ts-check
// Layers: the dialogs, lists, menus and banners that lie over a page.

/** @type {(el: Element) => boolean} */
const floats = (el) => /^(absolute|fixed)$/.test(styleOf(el).position);

/** @type {(el: Element) => boolean} */
const inTopLayer = (el) => el.matches(':modal,:popover-open');

/**
 * The kind of layer that an element is, or else ''.
 * @param {Element} el
 * @param {Box} box
 */
function layerRole(el, box) {
  const role = ariaRole(el);
  if (el.localName === 'dialog' || role === 'dialog' || role === 'alertdialog') return liesInBar(el, box) ? '' : 'dialog';
  if (role === 'listbox' || role === 'menu') {
    const opened = openerOf(el) || lineage(el).slice(0, 5).some((up) => floats(up) && !isFurniture(up, up.getBoundingClientRect()));
    return opened ? role : '';
  }
  return floats(el) && isPopup(el, box) ? 'popup' : '';
}

/**
 * Whether an element has its place in a header or a navigation bar, as a search form may, and so lies over nothing.
 * @type {(el: Element, box: Box) => boolean}
 */
function liesInBar(el, box) {
  const bar = el.closest('header,nav');
  if (!bar || !hasArea(box) || el.matches('[aria-modal=true]')) return false;
  const line = lineage(el);
  return !line.slice(0, line.indexOf(bar)).some(floats);
}

/**
 * The expanded control that says that it opened an element.
 * @param {Element} el
 */
function openerOf(el) {
  const id = CSS.escape(attr(el, 'id'));
  return id ? rootOf(el).querySelector(`[aria-expanded=true]:is([aria-controls~="${id}"],[aria-owns~="${id}"])`) : null;
}

/**
 * Whether a floating element is a lasting part of the page: a header, a side
 * bar or the frame around an application.
 * @type {(el: Element, box: Box) => boolean}
 */
function isFurniture(el, box) {
  if (el.matches('header,nav,main,[role=banner],[role=navigation],[role=main]') || el.querySelector('main,[role=main]')) return true;
  if (fillsViewport(box)) return false;
  const topBar = box.y <= 0 && box.width >= innerWidth * 0.9 && box.height < innerHeight / 3;
  const sideBar = box.x <= 0 && box.height >= innerHeight * 0.8;
  return topBar || sideBar;
}

/**
 * Whether a floating element with no role looks like a popup.
 * @type {(el: Element, box: Box) => boolean}
 */
function isPopup(el, box) {
  if (inTopLayer(el)) return true;
  if (box.width < 80 || box.height < 24 || controlRole(el) || isFurniture(el, box)) return false;
  const style = styleOf(el);
  if (style.position === 'fixed') return true;
  const painted = [el, el.firstElementChild].some((part) => part && styleOf(part).backgroundColor !== 'rgba(0, 0, 0, 0)');
  if (!painted) return false;
  const raised = Number(style.zIndex) > 0 || style.boxShadow !== 'none';
  const parent = parentOf(el);
  if (!parent || parent === document.body) return raised;
  // It hangs out of its parent, where a card or a row placed by script stays inside.
  return intersection(box, parent.getBoundingClientRect()).height < box.height / 2 && (raised || styleOf(parent).overflow === 'visible');
}

/** @type {(el: Element) => string} */
function layerName(el) {
  const opener = openerOf(el);
  const heading = [...el.querySelectorAll('h1,h2,h3,h4,[role=heading]')].find(isDrawn);
  return givenName(el, new Set([el])) || (opener ? accessibleName(opener, controlRole(opener)) : fold(heading?.textContent));
}

/**
 * Names the thing that an element is a part of, as it lies over a target.
 * @param {Element} hit
 * @param {Element} target
 * @returns {Cover}
 */
function coverOf(hit, target) {
  const shared = new Set(lineage(target));
  const own = lineage(hit).filter((el) => !shared.has(el));
  const cover = own.find((el) => el.matches('dialog,[role$=dialog],[role=listbox],[role=menu]')) ?? own.findLast(isPinned) ?? own.findLast(floats) ?? hit;
  const text = cover instanceof HTMLElement ? fold(cover.innerText) : '';
  // A backdrop is known by the dialog that stands on it or beside it.
  const dialogs = fillsViewport(cover.getBoundingClientRect()) ? (text ? cover : document).querySelectorAll('dialog,[role$=dialog]') : [];
  const named = [...dialogs].findLast((dialog) => isDrawn(dialog) && !shared.has(dialog)) ?? cover;
  const role = layerRole(named, named.getBoundingClientRect()) || controlRole(named) || (named.matches('header,nav') ? 'header' : 'element');
  const name = layerName(named) || (named instanceof HTMLElement ? fold(named.innerText) : '') || attr(named, 'title');
  return name ? { role, name } : { role: 'overlay', name: words(attr(named, 'id')) };
}

/** @type {(el: Element) => boolean} */
const isPinned = (el) => /^(fixed|sticky)$/.test(styleOf(el).position);
