// The few DOM operations that the demo repeats.
export var dom = {
  /** @param {string} id */
  byId: function (id) {
    var element = document.getElementById(id);
    if (!element) throw new Error('index.html has no #' + id);
    return element;
  },

  /**
   * Appends a new element to `parent`.
   * @param {HTMLElement} parent
   * @param {string} tag
   * @param {string} className
   * @param {string} [text]
   */
  add: function (parent, tag, className, text) {
    var element = document.createElement(tag);
    element.className = className;
    element.textContent = text || '';
    return parent.appendChild(element);
  },

  /**
   * Gives `className` to `element` alone among the descendants of `parent`.
   * @param {HTMLElement} parent
   * @param {string} className
   * @param {HTMLElement} element
   */
  mark: function (parent, className, element) {
    var previous = parent.querySelector('.' + className);
    if (previous) previous.classList.remove(className);
    element.classList.add(className);
  },

  /**
   * @param {HTMLElement} element
   * @param {string} value
   */
  transform: function (element, value) {
    // WebKit 538 knows only the prefixed property.
    element.style.setProperty('-webkit-transform', value, '');
    element.style.transform = value;
  },
};
