using System;
using System.Collections;
using System.Collections.Generic;

namespace Mhics
{
    /// <summary>A read-only list whose items the next reply reuses. Its foreach does not allocate.</summary>
    public sealed class ReplyList<T> : IReadOnlyList<T>
    {
        private readonly List<T> items = new List<T>();
        private readonly Stack<T> spare = new Stack<T>();

        internal ReplyList() { }

        public int Count => items.Count;

        public T this[int index]
        {
            get => items[index];
            internal set => items[index] = value;
        }

        public List<T>.Enumerator GetEnumerator() => items.GetEnumerator();

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal void Resize(int count, Func<T> make)
        {
            while (items.Count < count) items.Add(spare.Count > 0 ? spare.Pop() : make());
            while (items.Count > count)
            {
                spare.Push(items[items.Count - 1]);
                items.RemoveAt(items.Count - 1);
            }
        }
    }
}
