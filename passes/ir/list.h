#pragma once

#include <cstddef>
#include <iterator>

namespace downshift::ir {

template <typename Node>
class List;

// The base of anything that is kept in a List. A node is in at most one list at a time.
template <typename Node>
class ListNode {
 public:
  Node* previous() const { return previous_; }
  Node* next() const { return next_; }

 private:
  friend class List<Node>;
  ListNode() = default;
  friend Node;

  Node* previous_ = nullptr;
  Node* next_ = nullptr;
};

// An intrusive list that does not own its nodes. While iterating, it is safe to remove the current
// node and to insert next to it; nodes inserted there are not visited.
template <typename Node>
class List {
 public:
  class Iterator {
   public:
    using value_type = Node;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Node* node = nullptr) : node_(node), next_(node ? node->next() : nullptr) {}
    Node& operator*() const { return *node_; }
    Iterator& operator++() { return *this = Iterator(next_); }
    Iterator operator++(int) {
      Iterator old = *this;
      ++*this;
      return old;
    }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }

   private:
    Node* node_;
    Node* next_;
  };

  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(); }
  bool empty() const { return first_ == nullptr; }
  Node* first() const { return first_; }
  Node* last() const { return last_; }

  // A null `position` is the end of the list.
  Node& insert_before(Node* position, Node& node) {
    node.next_ = position;
    node.previous_ = position ? position->previous_ : last_;
    (node.previous_ ? node.previous_->next_ : first_) = &node;
    (position ? position->previous_ : last_) = &node;
    return node;
  }

  Node& push_back(Node& node) { return insert_before(nullptr, node); }

  void remove(Node& node) {
    (node.previous_ ? node.previous_->next_ : first_) = node.next_;
    (node.next_ ? node.next_->previous_ : last_) = node.previous_;
    node.previous_ = node.next_ = nullptr;
  }

 private:
  Node* first_ = nullptr;
  Node* last_ = nullptr;
};

}  // namespace downshift::ir
