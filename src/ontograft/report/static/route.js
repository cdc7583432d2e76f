// What is on view is kept in the address's fragment, so that Back, reloading and links work.

export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const address = (route) => `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
