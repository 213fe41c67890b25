import { type ComponentType, useEffect, useState } from "react";

/**
 * Loads a component's code when it is first shown. React's own lazy would do, but
 * Suspense holds what has loaded back until 300 ms have passed.
 */
export function lazyView<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;
  return function LazyView(props: Props) {
    const [{ View, error }, setCode] = useState<{ View?: ComponentType<Props>; error?: unknown }>({ View: loaded });
    useEffect(() => {
      if (View) return;
      load().then(
        (View) => {
          loaded = View;
          setCode({ View });
        },
        (error) => setCode({ error }),
      );
    }, [View]);
    if (error) throw error;
    return View ? <View {...props} /> : null;
  };
}
