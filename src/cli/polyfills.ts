// Node 20 lacks this.
(Promise as Partial<PromiseConstructor>).withResolvers ??= <T>(): PromiseWithResolvers<T> => {
  const resolvers: Partial<PromiseWithResolvers<T>> = {};
  resolvers.promise = new Promise<T>((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers as PromiseWithResolvers<T>;
};
